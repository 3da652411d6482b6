"""Branches that tie code together: labels that other functions name, and calls that share code."""

from ..body import Body
from ..world import MOST_SIZE, World

MOST_CODE = 8 * MOST_SIZE + 1


def add_labels(world: World) -> None:
    """A threaded interpreter gives its labels to the function that writes its code."""

    def interpret(body: Body) -> None:
        if body.spend(6 * MOST_CODE):
            body.absorb(f"@interpret({body.size()}, h)")

    module = world.module()
    module.append("\n".join([
        "static NOINLINE void *const *@machine(void **code, u32 *h) {",
        "  static void *const labels[] = {&&add, &&multiply, &&stop};",
        "  if (!code) return labels;", "  goto **code++;",
        f"add: *h += {world.odd()}; goto **code++;",
        f"multiply: *h *= {world.odd()}; goto **code++;",
        "stop: return labels;", "}",
    ]))
    step = world.random.choice(["0", "1", "size & 1", "i % (size + 1) & 1"])
    # Stock ThinLTO crashes when it imports a function that names another's label.
    noinline = 1 if "thin" in world.traits else 0.7
    world.define("u32 @interpret(int size, u32 h)", "\n".join([
        f"  void *code[{MOST_CODE}], *const *labels = @machine(0, 0);",
        "  int count = 8 * size + zero;",
        f"  for (int i = 0; i < count; i++) code[i] = labels[{step}];",
        "  code[count] = labels[2];", "  @machine(code, &h);", "  return h / (size + 1);",
    ]), noinline=noinline, module=module)
    world.statements.append(interpret)


def add_twin_calls(world: World) -> None:
    """Two calls differ only in their last arguments, so the code that passes the rest is shared."""
    count = world.random.choice([1, 4, 12])

    def call_either(body: Body) -> None:
        if body.spend(200):
            same = ", ".join(str(world.odd()) for _ in range(count))
            body.emit(f"if (h & 2) h = @wide({same}, h, {body.derived_size()});",
                      f"else h = @wide({same}, {body.leaf()}, {body.size()});")

    names = [f"a{index}" for index in range(count)]
    parameters = ", ".join(f"u32 {name}" for name in names)
    world.define(f"u32 @wide({parameters}, u32 x, int size)", "\n".join([
        f"  u32 h = {' * 3 + '.join(names)};", "  for (; x; x /= size + 2) h += x % (size + 2);",
        "  return h;",
    ]), noinline=1)
    world.statements.append(call_either)
