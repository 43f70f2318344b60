#!/usr/bin/env python3
"""Generate programs whose loops alias, carry values, exit, allocate and print at random.

Each is compared with its sequential build, and slaves must commit some of its tasks.
"""

import argparse
import json
import random
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

compare = runpy.run_path(str(Path(__file__).resolve().parent.parent / "tools" / "compare"))
LOOPS = 10
PRELUDE = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef unsigned U;
struct node { U key; double weight; struct node *next, *kids[2]; };
struct state { U count, slots[8]; double sum; U *cursor; struct node *list; };
static U a[2048], b[2048], scratch[64], g, histogram[16], kept[4096], kept_count;
static double reals[2048], total;
static U mix(U x) { for (int k = 0; k < 40; k++) x = (x ^ x >> 11) * 2654435761u + k; return x; }
static U draw(U *seed) { return (*seed = *seed * 69069 + 1) >> 8; }
static void bump(U *p, U by) { *p += by; }
static U depth(struct node *n, int d) { return n && d ? n->key + depth(n->kids[d & 1], d - 1) : 0; }
static void show(struct state *s, U *heap) {
  U h = g + s->count + kept_count + (s->cursor - kept);
  for (int k = 0; k < 2048; k++) h = h * 31 + a[k] + 3 * b[k] + 5 * heap[k] + kept[k];
  for (int k = 0; k < 64; k++) h = h * 31 + scratch[k] + histogram[k % 16] + s->slots[k % 8];
  for (struct node *n = s->list; n; n = n->next) h = h * 31 + n->key;
  printf("%u %a %a %a\\n", h, total, s->sum, reals[h % 200]);
}
"""
MAIN = """\
int main(void) {
  U *heap = calloc(2048, sizeof *heap);
  struct state s = {0};
  for (int k = 0; k < 2048; k++) a[k] = k * k, b[k] = k ^ 77, reals[k] = 1.0 / (k + 1);
%s  return 0;
}
"""
ARRAYS = ("a", "b", "p", "q", "heap")
INDICES = ("i", "i", "i", "i + 1", "i + 9", "2 * i", "300 - i", "x % 400", "i / 4", "7")
SCALARS = ("g", "u", "v", "s->count", "*q", "local[1]")
STATEMENTS = (
    "{cell} = {value};",
    "{cell} = {value};",
    "{cell} += {value};",
    "{scalar} += {value};",
    "{scalar} = {scalar} * 3 + 1;",
    "x = mix(x + {value});",
    "x += {value};",
    "last = {value};",
    "bump(&histogram[x % 16], {value});",
    "s->slots[x % 8] -= {value};",
    "if (x > {scalar}) {scalar} = x, last = i;",
    "if (x > v) v = x;",
    "real += 1.0 / (x % 97 + 1);",
    "if (reals[i] * x > real) real = reals[i] * x;",
    "total = total * 0.5 + reals[i] * (x % 13);",
    "s->sum += x * 1e-3; reals[i] += {value};",
    "x += draw(&{seed});",
    "x += rand() % 5;",
    "kept[kept_count++ % 4096] = {value};",
    "*s->cursor++ = {value};",
    'printf("%d %u\\n", i, {value});',
    'sprintf(text, "%u", {value}); x += strlen(text) + atoi(text + 1);',
    "for (int j = 0; j < {width}; j++) scratch[j] = x + j; x += scratch[x % {width}];",
    "for (int j = 1; j < {width}; j++) {array}[{row} + j] = {array}[{row} + j - 1] + x;",
    "for (int j = {width}; j > 0; j--) {array}[{row} + j] += {array}[{row} + j + 1];",
    "for (int j = 0; j < {width}; j++) x += {array}[{row} + j];",
    "for (int j = 0; j < {width}; j++) {array}[j * 30 + i] ^= j + x;",
    "memmove(&{cell}, &{cell}, 4 * (x % 5));",
    "{{ U held = a[3]; a[3] = x; x += mix(a[x % 5]); a[3] = held; }}",
    "{{ U *t = calloc(x % 9 + 1, 4); t[x % 9] = {value}; x += *t; free(t); }}",
    "{{ struct node *n = calloc(1, sizeof *n); n->key = x; n->next = n->kids[x & 1] = s->list;"
    " s->list = n; }}",
    "if (s->list) {{ struct node *n = s->list; n->key ^= x; x += depth(n, 3); }}",
)
EXITS = ("continue;", "continue;", "break;", "goto out;", "return x + u;")


class Generator:
    def __init__(self, seed):
        self.dice = random.Random(seed)

    def __getitem__(self, hole):
        """Fills a hole of a template. Holes of one name are filled alike within a statement."""
        pick = self.dice.choice
        if hole == "cell":
            return f"{pick(ARRAYS)}[{pick(INDICES)}]"
        if hole == "value":
            return pick(("x", "x", "(U)i", self["cell"], self["cell"], pick(SCALARS)))
        choices = {
            "scalar": SCALARS,
            "seed": ("g", "s->count", "local[0]"),
            "array": ARRAYS,
            "row": ("0", "i", "6 * i"),
            "width": ("5", "n / 8", "50"),
        }
        return self.fixed.setdefault(hole, pick(choices[hole]))

    def statement(self):
        self.fixed = {}
        roll = self.dice.random()
        if roll < 0.1:
            test = self.dice.choice(("x % 151 == 0", "u % 211 == 5", "i == 90"))
            return f"if ({test}) {self.dice.choice(EXITS)}"
        text = self.dice.choice(STATEMENTS).format_map(self)
        return f"if (x % {self.dice.choice((2, 7, 60))} == 0) {{ {text} }}" if roll < 0.4 else text

    def loop(self, number):
        pick = self.dice.choice
        start = pick(("mix(i)", "mix(i)", "i * 2654435761u >> 7"))
        body = "\n    ".join(self.statement() for _ in range(self.dice.randint(1, 5)))
        opening, closing = pick((
            ("for (i = 0; i < n; i++) {", "}"),
            ("for (i = n; i >= 0; i -= 2) {", "}"),
            ("i = 0; while (++i < n) {", "}"),
            ("i = 0; do {", "} while (++i != n);"),
        ))
        return f"""\
__attribute__((noinline)) static U loop{number}(int n, U *p, U *q, U *heap, struct state *s) {{
  U u = 1, v = 2, last = 3, local[2] = {{4, 5}};
  double real = 0.5;
  char text[16] = "";
  int i;
  {opening}
    U x = {start};
    {body}
  {closing}
  u++;
out:
  printf("%d %u %u %u %u %a %s\\n", i, u, v, last, local[0] + local[1], real, text);
  return 0;
}}
"""

    def program(self):
        pointers = ("a", "b", "a + 1", "b + 200", "heap", "heap + 3")
        calls = "".join(
            f'  s.cursor = kept; printf("%u\\n", loop{number}({self.dice.randint(100, 200)}, '
            f"{self.dice.choice(pointers)}, {self.dice.choice(pointers)}, heap, &s));"
            " show(&s, heap);\n"
            for number in range(LOOPS)
        )
        return PRELUDE + "".join(map(self.loop, range(LOOPS))) + MAIN % calls


def sabotage(folder, kind):
    """Link options with which tasks no longer tell the tracker of that kind of access."""
    if not kind:
        return []
    stub = f"__attribute__((preserve_most)) void __wrap_specc_{kind}(void) {{}}"
    subprocess.run(["clang-19", "-c", "-x", "c", "-", "-o", folder / "stub.o"], input=stub.encode(), check=True)
    return [folder / "stub.o", f"-Wl,--wrap=specc_{kind}"]


def check(seed, folder, options):
    source = folder / "random.c"
    source.write_text(Generator(seed).program())
    bench = compare["Workbench"](compare["Case"]("random", [source], {}), folder, options)
    wanted, _ = bench.run(bench.build("clang", ["clang-19"]), [], {})
    program = bench.build("specc", [options.specc, *sabotage(folder, options.without)], pair=True)
    statistics = folder / "statistics.json"
    forced = {**compare["FORCED"], "SPECC_STATS": str(statistics)}
    for label, more in (("eager", {"SPECC_POLICY": "eager"}), ("forced", {}),
                        ("chaos", {"SPECC_CHAOS": str(seed)})):
        compare["require_same"](label, bench.run(program, [], forced | more)[0], wanted)
    if json.loads(statistics.read_text())["tasks_committed"] == 0:
        raise compare["Failure"]("slaves committed nothing")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specc", help="the compiler, or 'print' to show the first program")
    parser.add_argument("first", type=int, help="seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--flags", default="")
    parser.add_argument("--timeout", type=float, default=60)
    parser.add_argument("--without", choices=("read", "write", "add_4"),
                        help="turn this tracking off, and succeed only if a result is then wrong")
    options = parser.parse_args()
    if options.specc == "print":
        print(Generator(options.first).program())
        return 0
    failed = wrong = 0
    for seed in range(options.first, options.first + options.count):
        try:
            with tempfile.TemporaryDirectory() as folder:
                check(seed, Path(folder), options)
        except (compare["Failure"], FileNotFoundError) as problem:
            print(f"seed {seed}: {problem}", flush=True)
            failed += 1
            wrong += "wrong stdout" in str(problem)
    print(f"{options.count - failed} of {options.count} programs identical")
    return int(not wrong if options.without else failed > 0)


if __name__ == "__main__":
    sys.exit(main())
