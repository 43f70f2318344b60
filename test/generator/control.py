"""The shape of the loop, the ways out of it, and code that only the optimizer makes feasible."""

from .feature import RARE, Family
from .program import AROUND_LOOP, Loop, Named, Place, absorb

features = Family()

SIGNED = ("signed char", "short", "int", "long", "__int128", "_BitInt(11)")
UNSIGNED = ("unsigned char", "unsigned short", "U", "unsigned long", "unsigned _BitInt(9)")


@features(5)
def counter(program):
    if not program.claim("loop"):
        return
    any_type, unsigned = program.pick(*SIGNED, *UNSIGNED), program.pick(*UNSIGNED)
    step = program.pick(1, 1, 2, 3)
    spelling, first, test, advance, index = program.pick(
        (any_type, "0", "c < n", f"c += {step}", "c"),
        (any_type, "1", program.pick("c <= n", "c != n", "n > c"), "++c", "c"),
        (any_type, "n", f"c >= {step}", f"c -= {step}", "c"),
        (any_type, "n", "c-- > 0", "", "c"),
        (program.pick(*SIGNED), "-n", "c <= 0", f"c += {step}", "-c"),
        (unsigned, "n - 1", "c < n", f"c -= {step}", "c"),
        (unsigned, "n", f"c != ({unsigned})-1", "c--", "c"),
        (unsigned, "-9", f"c != ({unsigned})(n - 9)", "c++", f"({unsigned})(c + 9)"),
        ("long", "1l << 40", "c < (1l << 40) + n", "c++", "c - (1l << 40)"),
        ("double", "0", "c < n / 4.0", "c += 0.25", "c * 4"),
        ("const U *", "out", "c < out + n", f"c += {step}", "c - out"))
    if program.chance(0.6):
        program.loop = Loop(f"for ({spelling} c = {first}; {test}; {advance}) {{", "}", index)
        return
    place = program.pick(*AROUND_LOOP)
    program.add(place, f"{spelling} c;")
    program.variables.append(Named("c", place))
    program.loop = Loop(f"for (c = {first}; {test}; {advance}) {{", "}", index)
    program.add(Place.AFTER_LOOP, absorb(index))


@features(3)
def loop_form(program):
    if not program.claim("loop"):
        return
    program.add(program.pick(*AROUND_LOOP), "int c = 0;")
    program.add(Place.AFTER_LOOP, absorb("c"))
    program.loop = program.pick(
        Loop("while (++c < n) {"),
        Loop("do {", "} while (++c != n);"),
        Loop("for (;;) {", "}", "({ if (c == n) break; c++; })"),
        Loop("for (int far = 2 * n; c < far; c++, far--) {"),
        Loop("for (; ({ int left = n - c; left > 0; }); c = ({ c + 1; })) {"),
        Loop("for (struct { char pad; int at; } s = {0}; s.at < n; s.at++) {", "}", "s.at"),
        Loop("for (int *at = &(int){0}; *at < n; ++*at) {", "}", "*at"),
        Loop("for (int *at = &c; *at < n; at = (c++, &(int){c})) {", "}", "*at"),
        Loop("for (int *at; at = (int[]){c, n}, at[0] < at[1]; c++) {", "}", "*at"))


@features(1)
def enclosing_statement(program):
    program.block = program.pick(
        ("if (n > 3) {", "}"), ("if (n < 3) x++; else {", "}"), ("({", "});"),
        ("switch (n > 0) { case 0: x++; default: {", "} }"), ("do {", "} while (0);"))


@features(3)
def early_exit(program):
    test = program.pick("x % 41 == 0", "x % 151 == 0", "i == 20")
    jump = program.pick("continue", "continue", "break", "goto after_loop", "goto after_block",
                        "return RESULT(x + 1)")
    program.step(f"if ({test}) {jump};")


@features(0.3)
def exit_call(program):
    program.include("stdlib.h")
    name = program.fresh("f")
    program.add(Place.FILE, f'static void {name}(void) {{ printf("%u\\n", digest(out, 65)); }}')
    program.add(Place.MAIN_START, f"atexit({name});")
    program.step("if (i == 21) exit(x % 64);")


@features(1)
def jump_inside(program):
    label = program.fresh("label")
    program.step(program.pick(
        f"if (x & 1) goto {label}; x = x * 3 + 1; {label}: x++;",
        f"{label}: x = x / 2 + 1; if (x % 4 == 3) goto {label};",
        "switch (x % 4) { case 0: x += 3; __attribute__((fallthrough)); case 1: x *= 5; break;"
        " case 2: continue; }",
        "{ int laps = 3; switch (x & 1) { case 0: do { x *= 3; case 1: x++; } while (--laps); } }",
        "if (__builtin_expect(i > 64, 0)) __builtin_unreachable(); __builtin_assume(i >= 0);"))


@features(RARE)
def computed_goto(program):
    # A second one could jump into the scope of an array of variable length.
    if program.claim("computed goto"):
        program.step("goto *(x & 1 ? &&odd : &&even); odd: x *= 3; even: x++;")


@features(0.4)
def long_calls(program):
    """Calls that may run out of order, on arms of branches that meet again."""
    name = program.fresh("f")

    def arm(depth):
        call = f"{program.pick('kept =', 'kept ^=', f'{name}_last =')} {name}_work(x++, steps);"
        if depth == 0:
            return call
        test = program.pick("kept % 3", "x & 2", f"{name}_last & 1")
        return program.pick(f"{call} if ({test}) {{ {arm(depth - 1)} }}",
                            f"{call} if ({test}) return kept; {arm(depth - 1)}")

    program.add(Place.FILE, f"static U {name}_last;",
                f"static U {name}_work(U x, int steps) {{",
                "  for (int k = 0; k < steps; k++) x = x * x + k;", "  return x;", "}",
                f"__attribute__((noinline)) static U {name}(U x, int steps) {{", "  U kept = 0;",
                f"  if (x & 1) {{ {arm(program.pick(1, 2))} }} else {{ {arm(1)} }}",
                "  return kept;", "}")
    program.add(Place.MAIN_END, f"x = {name}(x, 999 * argc);", absorb(f"{name}_last"))


@features(0.4)
def deep_tail_recursion(program):
    """Without tail calls, this needs more than the usual 8 MiB of stack."""
    if not program.demand_flag("optimization", "-O2"):
        return
    name = program.fresh("f")
    callee = program.pick(name, f"{name}_again")
    signature = "(long rounds, int width, U x)"
    work = program.pick(f"{name}_state[k] += x + k", f"x = x * 3 + {name}_state[k]++")
    program.add(Place.FILE, f"static U {name}_state[8], {name}_again{signature};",
                f"static U {name}{signature} {{", "  if (rounds == 0) return x;",
                f"  for (int k = 0; k < width; k++) {work};",
                f"  return {callee}(rounds - 1, width, x ^ {name}_state[0] >> 3);", "}",
                f"static U {name}_again{signature} {{ return {name}(rounds, width, x + 1); }}")
    program.add(Place.MAIN_END, f"x = {name}(400000, argc + 1, x);")


@features(0.4)
def dead_loop(program):
    """It would take hours, but Clang sees that nothing needs its result."""
    if not program.demand_flag("optimization", "-O2"):
        return
    name, place = program.fresh("v"), program.pick(Place.FUNCTION, Place.AFTER_LOOP, Place.MAIN_END)
    program.add(Place.FILE, f"static int {name}_wanted;")
    use = program.pick("", f"if ({name}_wanted) x += {name};", f"x += {name} & 0;")
    program.add(place, f"{{ U {name} = x;",
                "  for (long k = 0; k < 1l << 40; k++)",
                f"    for (int j = 0; j < 50; j++) {name} = {name} * {name} + k;",
                f"  {use} }}")
