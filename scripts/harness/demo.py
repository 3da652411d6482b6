"""Links a program with and without the plugin, and prints its clones, its size and its time."""

from . import arguments, measure, programs
from .build import GOLD, Builder, Plugin
from .results import markdown
from .shell import run_script
from .workspace import Workspace, locked

TIMING_SECONDS = 1.5


def show(builder: Builder, plugin: Plugin) -> None:
    workspace, program = builder.workspace, builder.program
    objects = builder.compile("debug", ["-g"])  # so that the report has the parameters' names
    stock = builder.link("demo-stock", objects, [GOLD])
    ours = builder.specialize("demo", objects, plugin, [])
    measure.check_output(workspace, program, ours.path, builder.expected_output)
    paths = [stock.path, ours.path]
    seconds, (_, ratio) = measure.compare_time(workspace, program, paths, TIMING_SECONDS)
    report = ours.report()

    print(f"\n{program.name}, linked twice from the same objects. The output is right.\n")
    print(markdown([
        ["clang -O3 -flto", "Clones", "Code bytes", "CPU time"],
        ["alone", "", f"{stock.code_bytes:,}", f"{seconds * 1000:.1f} ms"],
        ["-fuse-ld=funcspec", str(len(report["clones"])), f"{ours.code_bytes:,}",
         f"{seconds * ratio * 1000:.1f} ms"],
    ]))
    for clone in report["clones"]:
        binding = ", ".join(f"{known['name']} = {known['value']}" for known in clone["constants"])
        print(f"  {clone['function']}({binding}): {clone['bytes']:,} bytes")
    print(f"\n{ratio:.2f} of the time, for {ours.code_bytes - stock.code_bytes:+,} bytes "
          f"of a budget of {report['budget_bytes']:,}.")


def main() -> bool:
    args = arguments.parser(__doc__, programs="sort-callbacks", parallel=False).parse_args()
    plugin = Plugin(args.build)
    wanted = programs.select(args.programs, hazards=False)
    workspace = Workspace(args.work, wanted)
    for program in wanted:
        with locked(workspace.home(program)):
            show(Builder(workspace, program), plugin)
    return True


if __name__ == "__main__":
    run_script(main)
