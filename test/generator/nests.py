"""Loop nests whose iterations depend on each other, at varied distances and in varied directions.

Each works on two tables, `a` and `b`, with a margin around them. Guarded accesses use a table
without one, where a step past a row's end would land in the next row.
"""

from .program import MARK

MARGIN = 4
PRELUDE = """\
typedef unsigned U;
typedef unsigned long L;
int printf(const char *, ...);
void *calloc(L, L), *memset(void *, int, L), *memcpy(void *, const void *, L);
double sqrt(double);
static U state = 1, weights[160];
static const int distances[] = {1, -2, 0, 3, -1, 2};
static U draw(void) { return (state = state * 69069 + 1) >> 8; }
__attribute__((noinline)) static void *table(L count, L size, int real) {
  char *made = calloc(count, size);
#pragma specc sequential
  for (L k = 0; k < count * size; k++)
    if (!real) made[k] = draw(); else if (k % size == 0) *(double *)(made + k) = draw() % 999;
  return made;
}
__attribute__((noinline)) static U digest(const void *from, L size) {
  U x = 0;
#pragma specc sequential
  for (L k = 0; k < size; k++) x = x * 31 + ((const unsigned char *)from)[k];
  return x;
}
"""


class Nest:
    def __init__(self, dice, name):
        self.dice, self.name = dice, name
        self.element = self.pick("U", "U", "L", "unsigned char", "double", "double")
        self.real = self.element == "double"
        self.index = self.pick("int", "int", "long", "L", "U")
        self.layout = self.pick("flat", "flat", "matrix", "rows", "rows", "turns", "turns", "single")
        self.has_rows = self.layout not in ("turns", "single")
        self.guarded = self.chance(0.3)
        self.margin = 0 if self.guarded else MARGIN
        self.downward = self.has_rows and self.chance(0.3)
        self.leftward = self.chance(0.3)
        self.before, self.after = [], []

    def pick(self, *choices):
        return self.dice.choice(choices)

    def chance(self, probability):
        return self.dice.random() < probability

    def cell(self, name, row="i", column="j"):
        if not self.has_rows:
            return f"{name}[{column}]"
        return f"{name}[({row}) * w + {column}]" if self.layout == "flat" else f"{name}[{row}][{column}]"

    def neighbour(self, name=None):
        """A cell near the present one, and the condition under which it exists."""
        down, right = self.dice.randint(-2, 2) * self.has_rows, self.dice.randint(-3, 3)
        tests = [f"i >= {-down}"] * (down < 0) + [f"i + {down} < h"] * (down > 0)
        column = f"j + {right}" if right >= 0 else f"j - {-right}"
        if self.chance(0.1):
            column = self.pick("j - weights[i] % 5", "j + weights[i] % 4", "j / 2", "w - 1 - j")
            tests += ["j >= weights[i] % 5"] * ("% 5" in column) + [f"{column} < w"] * ("% 4" in column)
        elif self.guarded and right and self.chance(0.3):
            column = f"(j >= {-right} ? {column} : 0)" if right < 0 else f"({column} < w ? {column} : w - 1)"
        else:
            tests += [f"j >= {-right}"] * (right < 0) + [f"{column} < w"] * (right > 0)
        row = f"i + {down}" if down >= 0 else f"i - {-down}"
        return self.cell(name or self.pick("a", "a", "b"), row, column), " && ".join(tests * self.guarded)

    def value(self):
        cell, test = self.neighbour()
        return f"({test} ? {cell} : 3)" if test else cell

    def blend(self, *terms):
        if self.real:
            return f"({' + '.join(terms)}) / {len(terms)}.01 + 1"
        return " + ".join(f"{term} * {2 * self.dice.randint(1, 99) + 1}u" for term in terms)

    def extra(self, kind):
        """A statement on the cell's new value `v`."""
        self.before += {"best": ["static int best_i, best_j; double best = -1;"],
                        "sum": ["double sum = 0;"], "count": ["L count = 0;"],
                        "most": ["T most = 0;"], "tally": ["static U tally[16];"],
                        "bits": [f"{self.pick('unsigned char', 'L')} *bits = table(160 * 32, 8, 0);"]}.get(kind, [])
        self.after += {"best": ['printf("%a %d %d\\n", best, best_i, best_j);'],
                       "sum": ['printf("%a\\n", sum);'], "count": ['printf("%lu\\n", count);'],
                       "most": ['printf("%a\\n", (double)most);'],
                       "tally": ['printf("%u\\n", digest(tally, sizeof tally));'],
                       "bits": ['printf("%u\\n", digest(bits, 160 * 32 * 8));']}.get(kind, [])
        cell, test = self.neighbour()
        return {
            "best": "if (v > best) best = v, best_i = i, best_j = j;",
            "sum": "sum += v * 0.1;",
            "count": "count += (U)v & 7;",
            "most": "if (v > most) most = v;",
            "tally": "tally[(U)v % 16] += j;",
            "bits": f"if ((U)v & 2) bits[{self.pick('i * 32 + ', 'i * 32 + ', '')}j / 8] ^= 1 << j % 8;",
            "spread": f"if ({test or 1}) {cell} = {self.blend(cell, 'v')};",
            "exit": f"if ((L)v % {self.pick(997, 5003, 50021)} == 7) goto done;",
        }[kind]

    def inner_loop(self, kinds):
        low, high = f"{self.margin}", f"w - {self.margin}"
        if self.chance(0.25):
            low, high = self.pick((f"{self.margin} + i / 2", high), ("i", high), (low, "i + 20"))
        step = self.pick(1, 1, 1, 1, 2)
        if self.leftward == self.chance(0.93):
            header = f"for (I c = {high}; c >= {low} + {step}; c -= {step}) {{ I j = c - 1;"
        else:
            header = f"for (I j = {low}; j < {high}; j += {step}) {{"
        terms = [self.value() for _ in range(self.dice.randint(1, 3))] + ["left"] * self.chance(0.3)
        body = [f"T v = {self.blend(*terms)};"]
        if self.chance(0.25):
            term = self.pick(self.cell("a", "i", "k"), self.cell(self.pick("a", "b"), "k", "j") if self.has_rows else "b[k]",
                             self.cell("a", "j % h", "k"))
            limit = self.pick("i", "(j < i ? j : i)", "i / 2 + 3")
            body.append(f"for (I k = 0; k < {limit}; k++) v = {self.blend('v', term)};")
        if self.chance(0.15):
            column = "j + (int)(weights[t + i % 2] % 7) - 3" if self.chance(0.3) else "j + distances[t]"
            tap = self.cell(self.pick("a", "b"), self.pick("i", "i + (i + 1 < h)"), f"(I)({column})")
            guard = f"if ((I)({column}) >= 0 && (I)({column}) < w) " * self.guarded
            use = self.pick(f"v = {self.blend('v', tap)};", f"{tap} = {self.blend(tap, 'v')};")
            body.append(f"for (int t = 0; t < height % 5 + 2; t++) {guard}{use}")
        if self.real and self.chance(0.15):
            body.append("v += sqrt(v) / 8;")
        store = f"{self.cell(self.pick('a', 'a', 'b'))} = v;"
        if self.chance(0.25):
            store = f"if ((U)v & 4) {store}" + f" else {self.cell('b')} = v + 1;" * self.chance(0.5)
        body += [store, "left = v;", *map(self.extra, kinds)]
        return [f"{{ T left = {self.pick('1', self.cell('a', 'i', '1'))};", header, *body, "} }"]

    def between(self):
        row = f"&{self.cell('b', 'i', '0')}"
        return self.pick(f"memset({row}, 0, w * sizeof(T));",
                         f"memcpy({row}, &{self.cell('a', 'i', '0')}, w * sizeof(T));",
                         f"{self.cell('a', 'i', '0')} = i;",
                         f"{self.cell('b', 'i', 'w - 1')} = {self.cell('a', 'i', 'w - 2')};")

    def product(self):
        """Three loops in any order around one sum, as Polly rearranges them."""
        loops = [f"for (I j = 0; j < {self.pick('h', 'h', 'i')}; j++)",
                 f"for (I k = 0; k < {self.pick('h', 'h', 'i')}; k++)"]
        self.dice.shuffle(loops)
        target = self.cell("a", *self.pick("ij", "ij", "kj"))
        factors = [self.cell(self.pick("a", "b", "b"), *self.pick(*orders))
                   for orders in (("ik", "ki"), ("kj", "jk"))]
        if self.real:
            return [*loops, f"{target} = {target} * 0.5 + {factors[0]} * 0.125 + {factors[1]} * 0.25;"]
        return [*loops, f"{target} += (L){factors[0]} * {factors[1]};"]

    def tables(self):
        real = int(self.real)
        if self.layout == "rows":
            order = self.pick("k", "h - 1 - k")
            padding = self.pick("0", "0", "draw() % 40")
            return ["T **a = calloc(h, sizeof *a), **b = calloc(h, sizeof *b);", "#pragma specc sequential",
                    "for (I k = 0; k < h; k++)",
                    *(f"{name}[{order}] = table(w + {padding}, sizeof(T), {real}){end}"
                      for name, end in zip("ab", ",;"))]
        shape = "(*{})[200]" if self.layout == "matrix" else "*{}"
        return [f"T {shape.format(name)} = table(h * 200, sizeof(T), {real});" for name in "ab"]

    def function(self):
        kinds = [kind for kind in ("best", "sum", "count", "most", "tally", "bits", "spread", "exit")
                 if self.chance(0.13)]
        if self.has_rows and self.chance(0.12):
            body = self.product()
        else:
            passes = [self.inner_loop(kinds)] + [self.inner_loop([]) for _ in range(self.chance(0.3))]
            passes += [[self.between()] for _ in range(self.pick(0, 0, 1, 2))]
            self.dice.shuffle(passes)
            body = [line for each in passes for line in each]
        if self.layout == "turns":
            body.append("T *other = a; a = b; b = other;")
        outer = (f"for (I r = h - {self.margin}; r > {self.margin}; r--) {{ {MARK}\nI i = r - 1;" if self.downward
                 else f"for (I i = {self.margin}; i < h - {self.margin}; i++) {{ {MARK}")
        if self.chance(0.2):
            outer = f"for (int t = 0; t < 9; t++) {MARK}\n{outer.replace(MARK, '')}"
        whole = " + 3 * ".join(f"digest(&{self.cell(name, 'k', '0')}, w * sizeof(T))" for name in "ab")
        return "\n".join([
            f"__attribute__((noinline)) static void {self.name}(int height, int width) {{",
            f"typedef {self.element} T; typedef {self.index} I; I h = height, w = width;",
            *self.tables(), *self.before, outer, *body, "}", "done:;", *self.after, "U x = 0;",
            "#pragma specc sequential",
            f"for (I k = 0; k < h; k++) x = x * 7 + {whole};", 'printf("%u\\n", x);', "}"])


def compose_nests(dice, count):
    nests = [Nest(dice, f"nest{number}") for number in range(count)]
    calls = [f"{nest.name}({dice.randint(24, 70)} + argc, {dice.randint(100, 190)} + argc);" for nest in nests]
    return "\n".join([
        "/*", f" * flags: {dice.choice(['-O2', '-O2', '-O2', '-O3', '-O1', '-O2 -march=native'])}", " */",
        PRELUDE, *(nest.function() for nest in nests), "int main(int argc, char **argv) {",
        "#pragma specc sequential", "{ for (int k = 0; k < 160; k++) weights[k] = draw();", *calls, "}", "}", ""])
