"""The skeleton of a program, with the places where features add text.

Every scope of the function has a `U x` that absorbs what is observed and is printed in the end. The
body also has an `int i` from 0 to `n`, and `n` is at most 64.
"""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum

MARK = "/* under test */"


class Place(IntEnum):
    # Nested scopes, from the outside in. Each sees the declarations of those before it.
    FILE = 0
    FUNCTION = 1
    BLOCK = 2
    BODY = 3
    # Places that declare nothing for other features.
    FILE_START = 4
    BEFORE_FUNCTION = 5
    LOOP_HINTS = 6
    AFTER_LOOP = 7
    AFTER_FUNCTION = 8
    MAIN_START = 9
    MAIN_END = 10
    FILE_END = 11


SCOPES = (Place.FILE, Place.FUNCTION, Place.BLOCK, Place.BODY)
LOCAL_SCOPES = SCOPES[1:]
AROUND_LOOP = (Place.FUNCTION, Place.BLOCK)


@dataclass(frozen=True)
class Named:
    """A constant, or a variable that may be asked for its size and type."""
    name: str
    place: Place
    addressable: bool = True
    fixed_size: bool = True


@dataclass(frozen=True)
class Loop:
    opening: str = "for (int c = 0; c < n; c++) {"
    closing: str = "}"
    index: str = "c"


@dataclass(frozen=True)
class Parameter:
    declaration: str
    name: str
    argument: str
    argument_on_detour: str | None = None


@dataclass(frozen=True)
class Result:
    """The function's type, its value for some `x`, and how `main` reads `result`."""
    spelling: str = "U"
    made: str = "x"
    read: str = "result"


PRELUDE = """\
typedef unsigned U;
int printf(const char *, ...);
static U out[68];
static U mix(U x) { for (int k = 0; k < 40; k++) x = (x ^ x >> 11) * 2654435761u + k; return x; }
static U digest(const U *from, int count) {
  U x = 0;
%s
  for (int k = 0; k < count; k++) x = x * 31 + from[k];
  return x;
}"""


def absorb(value):
    return f"x = x * 31 + (U)({value});"


def seldom(statement):
    """For what tasks hand back to the master, so that other iterations still run in parallel."""
    return f"if (i % 16 == 11) {{ {statement} }}"


class Program:
    def __init__(self, dice):
        self.dice = dice
        self.features, self.flags, self.headers, self.attributes = [], [], [], []
        self.text = defaultdict(list)
        self.leading_pragmas = defaultdict(list)
        self.types, self.constants = [], []
        self.variables = [Named("n", Place.FUNCTION), Named("out", Place.FILE)]
        self.decisions = {}
        self.names = 0
        trips = dice.randint(24, 64)
        self.parameters = [Parameter("int n", "n", self.pick(f"{trips}", f"{trips - 1} + argc"))]
        self.calls = self.pick(1, 1, 1, 2)
        self.linkage = self.pick("static ", "static ", "")
        self.start = self.pick("mix(i)", "mix(i)", "mix(i + n)", "i * 2654435761u >> 7")
        # The pragma saves time in the build, but programs without any must be tried too.
        self.prelude = PRELUDE % ("#pragma specc sequential" if self.chance(0.6) else "")
        self.loop, self.result, self.block = Loop(), Result(), ("{", "}")
        self.old_style = self.one_pipe = False
        self.stdin = None
        # How a function is declared through which `main` calls the loop's function once more.
        self.detour = None

    def pick(self, *choices):
        return self.dice.choice(choices)

    def chance(self, probability):
        return self.dice.random() < probability

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def claim(self, subject):
        """Whether the caller is the first to decide on something that can be decided once."""
        first = subject not in self.decisions
        self.decisions.setdefault(subject, None)
        return first

    def demand_flag(self, subject, flag):
        """Whether the flag is in force, which it is unless another was chosen for the subject."""
        if self.decisions.setdefault(subject, flag) != flag:
            return False
        if flag not in self.flags:
            self.flags.append(flag)
        return True

    def include(self, *headers):
        self.headers += [header for header in headers if header not in self.headers]

    def add(self, place, *lines):
        self.text[place] += lines

    def step(self, statement):
        """Adds a statement to the body, for all iterations or for some."""
        if self.chance(0.25):
            statement = f"if (x % {self.pick(2, 3, 7, 20)} == 0) {{ {statement} }}"
        self.add(Place.BODY, statement)

    def visible(self, pool, place):
        return [entry for entry in pool if entry.place <= place]

    def recent(self, entries):
        """Prefers the last entries, which have the most in them."""
        return entries[max(self.dice.randrange(len(entries)) for _ in range(2))]

    def small_constant(self, place):
        """An expression from 1 to 5 that Clang folds."""
        known = self.visible(self.constants, place)
        return f"{self.recent(known).name} % 5 + 1" if known else str(self.dice.randint(1, 5))

    def lines(self, place, depth=0, *first):
        """Floating-point pragmas must come before all else in a block."""
        lines = [*self.leading_pragmas[place], *first, *self.text[place]]
        return ["  " * depth + line for line in lines]

    def signature(self):
        declarations = [each.declaration for each in self.parameters]
        names = [each.name for each in self.parameters]
        attributes = "".join(f"__attribute__(({each})) " for each in self.attributes)
        start = f"{attributes}{self.linkage}{self.result.spelling} subject"
        if self.old_style:
            return f"{start}({', '.join(names)}) {'; '.join(declarations)};"
        return f"{start}({', '.join(declarations)})"

    def function(self):
        return [
            f"#define RESULT(x) {self.result.made}",
            self.signature() + " {",
            *self.lines(Place.FUNCTION, 1, "U x = n;"),
            "  " + self.block[0],
            *self.lines(Place.BLOCK, 2),
            *self.lines(Place.LOOP_HINTS, 2),
            f"    {self.loop.opening} {MARK}",
            *self.lines(Place.BODY, 3, f"int i = {self.loop.index};", f"U x = {self.start};"),
            "      out[i] = x;",
            "    " + self.loop.closing,
            "    x++;",
            "  after_loop:;",
            *self.lines(Place.AFTER_LOOP, 2),
            "  " + self.block[1],
            "after_block:",
            '  printf("%u\\n", x);',
            "  return RESULT(x);",
            "}",
        ]

    def call(self, function, arguments):
        call = f"{function}({', '.join(arguments)});"
        if self.result.spelling == "void":
            return f"  {call}"
        return f"  {{ {self.result.spelling} result = {call} {absorb(self.result.read)} }}"

    def main(self):
        calls = [self.call("subject", (each.argument for each in self.parameters))] * self.calls
        detour = []
        if self.detour:
            declarations = ", ".join(each.declaration for each in self.parameters)
            detour = [f"{self.detour} U detour(U x, {declarations}) {{",
                      self.call("subject", (each.name for each in self.parameters)),
                      "  return x;", "}"]
            arguments = (each.argument_on_detour or each.argument for each in self.parameters)
            calls.append(f"  x = detour(x, {', '.join(arguments)});")
        return [
            *detour,
            "int main(int argc, char **argv) {",
            *self.lines(Place.MAIN_START, 1, "U x = argc;"),
            *calls,
            *self.lines(Place.MAIN_END, 1),
            '  printf("%u %u\\n", x, digest(out, 65));',
            "  return x % 64;",
            "}",
        ]

    def source(self):
        """The first comment is in the form that tools/compare reads."""
        header = {"features": " ".join(self.features), "flags": " ".join(self.flags),
                  "stdin": self.stdin}
        return "\n".join([
            "/*", *(f" * {key}: {value}" for key, value in header.items() if value), " */",
            "#define _DEFAULT_SOURCE",
            *(f"#include <{name}>" for name in self.headers),
            *self.lines(Place.FILE_START), self.prelude, *self.lines(Place.FILE),
            *self.lines(Place.BEFORE_FUNCTION), *self.function(),
            *self.lines(Place.AFTER_FUNCTION), *self.main(), *self.lines(Place.FILE_END), "",
        ])
