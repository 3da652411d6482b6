"""Builds Debian source packages, their tests included, with the plugin.

One that fails is built with plain clang LTO too, which tells clang's failures from ours. The script
fails if a package builds only there.
"""

import argparse
import os
import re
import subprocess
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from . import arguments
from .debian_draw import Package, draw
from .shell import Failure, in_parallel, llvm, run, say
from .workspace import SUITE, Workspace, cached, digest, file_digest

TIMED_OUT = 124
# Without the last two, dh_dwz and dh_strip would fail nearly every package.
PLAIN_FLAGS = ("--start-no-unused-arguments -flto -ffat-lto-objects -fdebug-default-version=4 "
               "--end-no-unused-arguments")
# What make, CTest, Automake and Meson print when dh_auto_test has something to run.
TEST_COMMAND = re.compile(r"^\s*(cd \S+ && )?(\S+=\S+ )*(make|ninja|meson)\b.* (test|check)\b(?!-)"
                          r"|debian/rules override_dh_auto_test", re.MULTILINE)


@dataclass
class Outcome:
    status: int
    ran_tests: bool
    links: int
    clones: int
    first_error: str
    cpu_seconds: int = 0

    def __str__(self) -> str:
        return {0: "builds", TIMED_OUT: "out of time"}.get(self.status, "fails")


def write_plain_tools(directory: Path) -> None:
    """LLVM's tools under the names of GCC's."""
    directory.mkdir(parents=True, exist_ok=True)
    host = run(["dpkg-architecture", "-qDEB_HOST_GNU_TYPE"]).output.decode().strip()
    commands = {
        "cc gcc": f"{llvm('clang')} {PLAIN_FLAGS}",
        "c++ g++": f"{llvm('clang++')} {PLAIN_FLAGS}",
        "f77 f95 gfortran": f"{llvm('flang')} -flto -ffat-lto-objects",
    }
    for names, command in commands.items():
        for name in names.split():
            for path in (directory / name, directory / f"{host}-{name}"):
                path.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
                path.chmod(0o755)


def confined(directory: Path) -> list[str]:
    """The start of a command that has no network, and is not root: packages expect neither."""
    if os.geteuid():
        return ["unshare", "--net", "--map-current-user"]
    run(["chown", "-R", "nobody:nogroup", directory])
    return ["unshare", "--net", "setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]


def read_log(status: int, log: str) -> Outcome:
    totals = re.findall(r"(\d+) links? went through the plugin: ([\d,]+) clone", log)
    links, clones = totals[-1] if totals else ("0", "0")
    error = re.search(r"^.*\berror:.*", log, re.MULTILINE)
    ran_tests = bool(TEST_COMMAND.search(log)) and "No tests were found" not in log
    return Outcome(status, ran_tests and "No tests defined" not in log, int(links),
                   int(clones.replace(",", "")), error[0].strip() if status and error else "")


class Campaign:
    def __init__(self, args: argparse.Namespace) -> None:
        self.root = args.work.resolve() / "debian"
        self.prefix = args.build.resolve()
        self.seconds = args.seconds
        self.apt = Workspace(args.work, []).private_apt()
        self.passed_over: set[str] = set()
        write_plain_tools(self.root / "plain-tools")

    def fetch(self, name: str) -> bool:
        """False if the mirror lacks the source. That is remembered, so that draws stay the same."""
        home = self.root / "sources" / name

        def download() -> bool:
            try:
                run([*self.apt, "source", "--download-only", "--only-source", f"{name}/{SUITE}"],
                    cwd=home)
            except Failure as failure:
                if "404  Not Found" not in str(failure):
                    raise
                return False
            return True

        found = bool(cached(home, SUITE, download))
        if not found:
            self.passed_over.add(name)
        return found

    def _key(self, arm: str) -> str:
        if arm == "plain":
            return digest(PLAIN_FLAGS, llvm("clang"), self.seconds)
        parts = [*self.prefix.glob("bin/*funcspec*"), *self.prefix.glob("share/perl5/**/*.pm"),
                 *self.prefix.glob("lib/funcspec-*.so")]
        return digest(sorted(map(file_digest, parts)), self.seconds)

    def _build(self, package: Package, arm: str, home: Path) -> Outcome:
        description = next((self.root / "sources" / package.name).glob("*.dsc"))
        tree = home / "tree"
        run(["dpkg-source", "--extract", "--no-copy", description, tree])
        tools = self.root / "plain-tools" if arm == "plain" else self.prefix / "bin"
        env = {"PATH": f"{tools}:/usr/bin:/bin", "HOME": str(home), "LC_ALL": "C.UTF-8"}
        command = ["dpkg-buildpackage", "--build=any", "--no-sign", "--no-pre-clean", "--jobs=1"]
        uses_dh = re.search(r"\bdh +\$[@{(]", (tree / "debian/rules").read_text(errors="replace"))
        if arm == "funcspec" and uses_dh:
            env |= {"DH_EXTRA_ADDONS": "funcspec", "PERL5LIB": str(self.prefix / "share/perl5")}
        elif arm == "funcspec":
            command = ["funcspec", "run", "--", *command]
        with open(home / "log", "w") as log:
            child = subprocess.Popen(
                [*confined(home), "timeout", "--kill-after=10", str(self.seconds), *command],
                cwd=tree, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        outcome = read_log(child.returncode, (home / "log").read_text(errors="replace"))
        return replace(outcome, cpu_seconds=round(usage.ru_utime + usage.ru_stime))

    def outcome(self, package: Package, arm: str) -> Outcome:
        home = self.root / arm / package.name
        stored = cached(home, self._key(arm), lambda: asdict(self._build(package, arm, home)))
        result = Outcome(**stored)
        say(f"{package.name}, {arm}: {result}, {result.cpu_seconds} s")
        return result

    def outcomes(self, package: Package, always_plain: bool) -> dict[str, Outcome]:
        found = {"funcspec": self.outcome(package, "funcspec")}
        if always_plain or found["funcspec"].status:
            found["plain"] = self.outcome(package, "plain")
        return found


def print_table(packages: list[Package], results: list[dict[str, Outcome]]) -> None:
    print("| Package | Group | Language | Arm | Result | Tested | Links | Clones | First error |")
    print("|---" * 9 + "|")
    for package, outcomes in zip(packages, results):
        for arm, outcome in outcomes.items():
            cells = [package.name, package.group, package.language, arm, outcome,
                     "ran" if outcome.ran_tests else "", outcome.links, outcome.clones,
                     outcome.first_error.replace("|", "\\|")]
            print("| " + " | ".join(map(str, cells)) + " |")
    for arm in ("funcspec", "plain"):
        tried = [outcomes[arm] for outcomes in results if arm in outcomes]
        built = [outcome for outcome in tried if not outcome.status]
        print(f"\n{arm}: {len(built)} of {len(tried)} build, "
              f"{sum(outcome.ran_tests for outcome in built)} of them with a test step")


def is_our_failure(outcomes: dict[str, Outcome]) -> bool:
    """A build that passes with no link through the plugin is one too."""
    ours = outcomes["funcspec"]
    return not outcomes["plain"].status if ours.status else not ours.links


def main() -> bool:
    parser = arguments.parser(__doc__)
    add = parser.add_argument
    add("--draw", type=arguments.positive, default=1, metavar="N",
        help="1 is the first 40 packages, and each later draw is 10 fresh ones (default: 1)")
    add("--only", type=arguments.names, metavar="A,B", help="just these packages of the draw")
    add("--always-plain", action="store_true",
        help="build every package with plain clang LTO too, not just those that fail")
    add("--seconds", type=arguments.positive, default=600, metavar="N",
        help="the time limit of each build (default: 600)")
    args = parser.parse_args()

    campaign = Campaign(args)
    packages = draw(campaign.apt, args.draw, campaign.fetch)
    if campaign.passed_over:
        say(f"the mirror lacks {len(campaign.passed_over)} sources, which are passed over: "
            + ", ".join(sorted(campaign.passed_over)))
    if args.only:
        if strangers := set(args.only) - {package.name for package in packages}:
            raise Failure(f"not in draw {args.draw}: {', '.join(sorted(strangers))}")
        packages = [package for package in packages if package.name in args.only]
    results = list(in_parallel(lambda package: campaign.outcomes(package, args.always_plain),
                               packages, args.jobs))
    print_table(packages, results)
    failed = [package.name for package, each in zip(packages, results) if is_our_failure(each)]
    if failed:
        say(f"failed with the plugin, or went without it: {', '.join(failed)}")
    return not failed
