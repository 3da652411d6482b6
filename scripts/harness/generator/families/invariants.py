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


def add_rare_paths(world: World) -> None:
    """A nest updates fields on some paths, and rarely calls. Where no path stores, the fields are
    in read-only memory. One may be reached by a second pointer too."""
    pick = world.random.choice
    number = pick(["int", "u32", "short", "long"])
    world.declare(f"struct @tally_of {{ {number} most, least; u32 hits, last, calls; }};")
    world.variable("const struct @tally_of @fixed_tally", "{9999, 0, 1, 2, 3}")
    world.define("void @report_tally(struct @tally_of *t)", """\
  t->calls += t->hits + t->last + t->most;
  for (u32 i = 0; i < t->calls % 3; i++) t->most /= 2;""", noinline=1)
    updates = world.random.sample([
        f"if (x {pick(['>', '>='])} t->most) t->most = x;",
        "if (x < t->least) t->least = x;",
        "if (x > limit) t->hits++;",
        "if (x > limit && x % 3) t->last = x + i;",
        f"if (x > limit) {pick(['*other += x;', 'h += *other;', 'break;', 'return h;'])}",
        "h = h * 3 + t->hits;",
    ], 4)
    rare = pick(["", "continue;", "break;", "for (int k = 0; k < x % 4; k++) @report_tally(t);"])
    call = f"if (x > limit && (x + row) % 31 == 0) {{ @report_tally(t); {rare} }}"
    updates.insert(pick([0, 0, 2, 4]), call)
    head = "u32 @keep_tally(struct @tally_of *t, u32 *other, const u32 *items, int rows, int limit)"
    world.define(head, f"""\
  u32 h = 1;
  for (int row = 0; row < rows; row++)
    for (int i = 0; i < 8 * rows + 3; i++) {{
      {number} x = (items[i] + row) % 1000;
      {" ".join(updates)}
    }}
  return h;""", noinline=1)

    def call_it(body: Body) -> None:
        if not body.spend(600):
            return
        own = body.temporary("struct @tally_of", "{0, 500, 0, 0, 0}")
        other = f"&{own}.{body.choice(['hits', 'last', 'calls'])}"
        tally, limit = body.choice([(f"&{own}", "h % 900")] * 2
                                   + [("(struct @tally_of *)&@fixed_tally", "1000 + zero")])
        body.absorb(f"@keep_tally({tally}, {other}, {body.read(ARRAY)}, {body.size()}, {limit})")
        body.absorb(f"{own}.most + 3 * {own}.least + 5 * {own}.hits + 7 * {own}.last + {own}.calls")

    world.statements.append(call_it)


def add_callback_fields(world: World) -> None:
    """Each callback of a context has its usual divisor. One callback changes the divisor, and now
    and then the loop's output overlaps the context."""
    pick = world.random.choice
    world.declare("struct @easing { u32 (*ease)(struct @easing *, u32); u32 count, unit, *out; };")
    names = ["@ease_in", "@ease_out", "@ease_over"]
    for name, effect in zip(names, ["", "", "if (x % 16 == 0) e->unit = e->unit % 9 + 1;"]):
        world.define(f"u32 {name}(struct @easing *e, u32 x)",
                     f"  {effect} return x * {world.odd()};")
    world.define("u32 @ease_all(struct @easing *e, u32 *items)", f"""\
  u32 h = 1;
  for (u32 i = 0; i < e->count; i++) {{
    u32 eased = e->ease(e, items[i]);
    {pick(["h +=", "e->out[i] |=", "e->out[i] |=", "if (eased & 1) h ^="])}
      eased {pick("/%")} e->unit;
  }}
  return h + e->unit;""", noinline=1)

    def call(body: Body) -> None:
        if body.spend(400):
            which = body.choice(range(len(names)))
            unit = f"(h % 16 ? {3 + 4 * which} + zero : h % 50 + 1)"
            own = body.temporary("struct @easing", f"{{{names[which]}, 70 + zero, {unit}, 0}}")
            body.emit(f"{own}.out = {body.read(ARRAY)};")
            body.emit(f"if (h % 7 == 0) {own}.out = &{own}.unit, {own}.count = 1;")
            body.absorb(f"@ease_all(&{own}, {body.read(ARRAY)})")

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
