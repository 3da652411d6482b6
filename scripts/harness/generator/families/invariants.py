"""Loops in which something stays true, or nearly does: a comparison, a bound, a call not made."""

from ..body import Body
from ..world import ARRAY, World


def add_outcomes(world: World) -> None:
    """The loop compares two fields. Sometimes it changes one, or its callee does."""
    pick = world.random.choice
    field = pick(["int", "u32", "double", "short"])
    world.declare(f"struct @limits {{ {field} low, high; u32 seen; }};")
    world.variable("struct @limits @shared_limits", "{1, 5, 0}")
    change = pick(["l->seen++;", "l->seen++;", "l->low = 8 - l->low;", "@shared_limits.high = 0;"])
    test = f'{pick(["l", "l && i > 2"])} && l->low {pick(["<", ">=", "==", "!="])} l->high'
    world.define("void @note_limits(struct @limits *l)", f"  {change}", noinline=0.8)
    world.define("u32 @compare_limits(struct @limits *l, u32 *items, int n)", f"""\
  u32 h = 1;
  for (int i = 0; i < n; i++) {{
    if ({test}) h += items[i] * {world.odd()};
    else h = h * 5 ^ {pick(["items[i]", "items[i]++"])};
    if (l && {pick(["i == 3", "h % 5 == 0", "l->high > 3"])}) {pick(["@note_limits(l);", change])}
  }}
  return h;""", noinline=1)

    def call(body: Body) -> None:
        if body.spend(80):
            own = body.temporary("struct @limits", f"{{{body.size()}, {body.size()}, 0}}")
            limits = body.choice([f"&{own}", f"&{own}", "&@shared_limits", f"h & 3 ? &{own} : 0"])
            body.absorb(f"@compare_limits({limits}, {body.read(ARRAY)}, 2 * {body.size()})")

    world.statements.append(call)


def add_bounds(world: World) -> None:
    """A clamped count is mostly at its bound, and its operand is compared with nearby numbers."""
    pick = world.random.choice
    number, bound = pick(["int", "u32", "long", "short"]), world.random.randint(2, 6)
    clamp = pick([f"left < {bound} ? left : {bound}", f"left > {bound} ? left : {bound}"])
    world.define(f"u32 @clamped(const u32 *items, {number} left)", f"""\
  u32 h = 1;
  {number} ahead = {clamp};
  for ({number} i = 0; i < ahead; i++) h = h * {world.odd()} + items[i];
  if (left {pick(["<", ">", "<=", "=="])} {bound + pick([-1, 0, 1, 3])}) h ^= items[1];
  if ((u32)left > {pick([bound, 20, 4000000000])}u) h += items[2];
  return h;""", noinline=1)

    def call(body: Body) -> None:
        if body.spend(30):
            lowest = 0 if number == "u32" else 2
            left = body.choice([f"(int)(h & 15) - {lowest}", body.size(), "h & 3 ? 9 : 1"])
            body.absorb(f"@clamped({body.read(ARRAY)}, {left})")

    world.statements.append(call)


def add_rare_calls(world: World) -> None:
    """A rare call reads and writes the variables that the loop would like to keep in registers."""
    pick = world.random.choice
    module = world.module()
    module.append("static u32 @log_used, @log_room = 3, @log_most, @log_sum, @log_items[16];")
    peek = pick(["", "", "*@log_peek += i;"])
    if peek:
        module.append(f"static u32 *volatile @log_peek = &{pick(['@log_sum', '@log_most'])};")
    world.define("void @log_spill(void)", """\
  @log_sum = @log_sum * 3 + @log_items[1] + @log_most;
  @log_used = @log_most = 0;
  @log_room = 2 + @log_sum % 14;""", noinline=1, module=module)
    when_full = pick(["@log_spill();", "{ @log_spill(); continue; }", "{ @log_spill(); n--; }"])
    world.define("u32 @log_append(const u32 *items, int n)", f"""\
  for (int i = 0; i < n; i++) {{
    if (@log_used >= @log_room) {when_full}
    @log_items[@log_used++] = items[i];
    if (items[i] > @log_most) @log_most = items[i];
    {pick(["", "if (items[i] % 13 == 0) return @log_most;", "if (@log_sum % 11 == 0) break;"])}
    @log_sum += items[i]; {peek}
  }}
  return @log_sum + @log_used + @log_most;""", noinline=1, module=module)

    def call(body: Body) -> None:
        if body.spend(100):
            body.absorb(f"@log_append({body.read(ARRAY)}, 3 * {body.size()})")

    world.statements.append(call)


def add_record_tables(world: World) -> None:
    """A search of a table of structs, which is const, never written, or written now and then."""
    pick = world.random.choice
    count = world.random.randint(2, 12)
    rows = ", ".join(f"{{{3 * i}, {3 * i + pick([0, 1, 4])}, {world.odd()}}}" for i in range(count))
    written = world.chance(0.3)
    world.declare("struct @record_row { u32 low, high, code; };")
    module = world.module()
    qualifier = "" if written else pick(["const ", ""])
    module.append(f"static {qualifier}struct @record_row @record_rows[] = {{{rows}, {{0}}}};")
    world.define("u32 @find_record(u32 key)", f"""\
  {"if (key == 7) @record_rows[1].code += 2;" * written}
  for (int i = 0; {pick([f"i < {count}", "@record_rows[i].code"])}; i++)
    if (key >= @record_rows[i].low && key <= @record_rows[i].high) return @record_rows[i].code + i;
  return key;""", noinline=1, module=module)

    def call(body: Body) -> None:
        if body.spend(40):
            body.absorb("@find_record(h % 41)")

    world.statements.append(call)
