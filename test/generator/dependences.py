"""Statements that alias, carry values, fold and allocate, on state that they share."""

from .feature import Family
from .program import Named, Parameter, Place, absorb

features = Family()

STATE = """\
struct node { U key; struct node *next, *kids[2]; };
struct state { U count, slots[8]; double sum; U *cursor; struct node *list; };
static U a[1024], b[1024], scratch[64], g, histogram[16], kept[2048], kept_count;
static double reals[65], total;
static U draw(U *seed) { return (*seed = *seed * 69069 + 1) >> 8; }
static void bump(U *p, U by) { *p += by; }
static U depth(struct node *n, int d) { return n && d ? n->key + depth(n->kids[d & 1], d - 1) : 0; }
"""
SET_UP = """\
U *heap = __builtin_calloc(1024, sizeof *heap);
  struct state s = {.cursor = kept};
#pragma specc sequential
  for (int k = 0; k < 1024; k++) a[k] = k * k, b[k] = k ^ 77, reals[k % 65] = 1.0 / (k + 1);\
"""
# Under the pragma, since planning these calls would only lengthen the build.
REPORT = """\
#pragma specc sequential
  {
    printf("%u %u %u %u %u %u %u\\n", digest(a, 1024), digest(b, 1024), digest(heap, 1024),
           digest(scratch, 64), digest(histogram, 16), digest(kept, 2048), digest(s.slots, 8));
    for (struct node *each = s.list; each; each = each->next) x = x * 31 + each->key;
    printf("%u %u %u %d %u %a %a %a\\n", g, s.count, kept_count, (int)(s.cursor - kept),
           depth(s.list, 40), total, s.sum, reals[x % 24]);
  }\
"""
POINTERS = ("a", "b", "a + 1", "b + 200", "heap", "heap + 3")
ARRAYS = ("a", "b", "p", "q", "heap")
INDICES = ("i", "i", "i", "i + 1", "i + 9", "2 * i", "100 - i", "x % 100", "i / 4", "7")
SCALARS = ("g", "u", "v", "state->count", "*q", "local[1]")
HOLES = {
    "scalar": SCALARS,
    "seed": ("g", "state->count", "local[0]"),
    "array": ARRAYS,
    "row": ("0", "i", "6 * i"),
    "width": ("5", "n / 8", "20"),
}


class Holes(dict):
    """Fills a template. Apart from cells and values, holes of one name are filled alike."""

    def __init__(self, program):
        super().__init__()
        self.pick = program.pick

    def __missing__(self, hole):
        if hole == "cell":
            return f"{self.pick(*ARRAYS)}[{self.pick(*INDICES)}]"
        if hole == "value":
            return self.pick("x", "x", "(U)i", self["cell"], self["cell"], self.pick(*SCALARS))
        return self.setdefault(hole, self.pick(*HOLES[hole]))


def declare_state(program):
    program.add(Place.FILE, STATE)
    program.add(Place.MAIN_START, SET_UP)
    program.add(Place.MAIN_END, REPORT)
    program.parameters += [Parameter("U *p", "p", program.pick(*POINTERS)),
                           Parameter("U *q", "q", program.pick(*POINTERS)),
                           Parameter("U *heap", "heap", "heap"),
                           Parameter("struct state *state", "state", "&s")]
    program.add(Place.FUNCTION, "U u = 1, v = 2, last = 3, local[2] = {4, 5};",
                "double real = 0.5;")
    program.add(Place.AFTER_LOOP, *map(absorb, ("u", "v", "last", "local[0]", "local[1]")),
                'printf("%a\\n", real);')
    program.variables += [Named(name, Place.FUNCTION) for name in ("p", "u", "local", "real")]


def add_some(program, *templates):
    if program.claim("shared state"):
        declare_state(program)
    for _ in range(program.dice.randint(1, 2)):
        program.step(program.pick(*templates).format_map(Holes(program)))


@features(2)
def aliasing(program):
    add_some(program, "{cell} = {value};", "{cell} += {value};", "x = mix(x + {value});",
             "x += {cell}; {cell} = x;", "__builtin_memmove(&{cell}, &{cell}, 4 * (x % 5));",
             "{{ U held = a[3]; a[3] = x; x += mix(a[x % 5]); a[3] = held; }}")


@features(1.5)
def carried_value(program):
    add_some(program, "{scalar} = {scalar} * 3 + 1;", "last = {value};", "x += draw(&{seed});",
             "if (x > {scalar}) {scalar} = x, last = i;", "if (x > v) v = x;",
             "kept[kept_count++ % 2048] = {value};", "*state->cursor++ = {value};")


@features(1)
def integer_sum(program):
    add_some(program, "{scalar} += {value};", "bump(&histogram[x % 16], {value});",
             "state->slots[x % 8] -= {value};")


@features(1)
def real_sum(program):
    add_some(program, "real += 1.0 / (x % 97 + 1);",
             "if (reals[i] * x > real) real = reals[i] * x;",
             "total = total * 0.5 + reals[i] * (x % 13);",
             "state->sum += x * 1e-3; reals[i] += {value};")


@features(1)
def stamp(program):
    if program.claim("stamps"):
        program.add(Place.FILE, f"static {program.pick('unsigned char', 'short', 'U', 'long')}"
                    " marks[48], epoch;")
        program.add(Place.AFTER_LOOP, *map(absorb, ("marks[0]", "marks[17]", "marks[47]", "epoch")))
    add_some(program, "if (marks[x % 48] != i) marks[x / 48 % 48] = i, x++;",
             "marks[x % 48] = i + 9; x += marks[i % 48] == i;",
             "epoch += 8; for (int j = 0; j < 6; j++)"
             " if (marks[(x >> j) % 48] != epoch) marks[(x >> j) % 48] = epoch, x += j;",
             "if (marks[x % 48] == i + 1) x += marks[i % 48]; else marks[x % 48] = i + 3;")


@features(1)
def handover(program):
    fill = "for (int j = 0; j < n + 40; j++) scratch[j % 64] = mix(mix(i + j)) % (j + 7);"
    add_some(program, fill + " g = g * 5 + scratch[g % 40];",
             fill + " g = g * 5 + scratch[g % 64]; scratch[x % 64] = i;",
             fill + " histogram[scratch[3] % 16]++; g += scratch[g % 40] + histogram[g % 16];")


@features(1)
def inner_loop(program):
    add_some(program,
             "for (int j = 0; j < {width}; j++) scratch[j] = x + j; x += scratch[x % ({width})];",
             "for (int j = 1; j < {width}; j++) {array}[{row} + j] = {array}[{row} + j - 1] + x;",
             "for (int j = {width}; j > 0; j--) {array}[{row} + j] += {array}[{row} + j + 1];",
             "for (int j = 0; j < {width}; j++) x += {array}[{row} + j];",
             "for (int j = 0; j < {width}; j++) {array}[j * 30 + i] ^= j + x;")


@features(1)
def allocation(program):
    add_some(program,
             "{{ U *t = __builtin_calloc(x % 9 + 1, 4); t[x % 9] = {value}; x += *t;"
             " __builtin_free(t); }}",
             "{{ struct node *made = __builtin_calloc(1, sizeof *made); made->key = x;"
             " made->next = made->kids[x & 1] = state->list; state->list = made; }}",
             "if (state->list) {{ state->list->key ^= x; x += depth(state->list, 3); }}")
