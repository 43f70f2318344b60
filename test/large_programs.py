#!/usr/bin/env python3
"""large_programs.py nest|lines|calls SIZE: print a program that strains the compiler's budgets."""

import sys


def nest(depth):
    loops = "".join(f"for (int i{level} = 0; i{level} < n; i{level}++)\n" for level in range(depth))
    return f"int main(int n, char **words) {{\nunsigned sum = 0;\n{loops}sum = sum * 3 + **words;\nreturn sum & 1;\n}}"


def function(number, callees):
    calls = "".join(f"  if (depth > 0) sum += f{callee}(n / 2, depth - 1);\n" for callee in callees)
    return f"""\
__attribute__((noinline)) static unsigned f{number}(int n, int depth) {{
  unsigned sum = {number};
  for (int i = 0; i < n; i++) {{
    unsigned x = table[i % 256] + {number};
    for (int k = 0; k < n; k++)
      x = (x ^ x >> {number % 13 + 3}) * 2654435761u;
    sum += x;
  }}
  table[{number % 256}] = sum;
{calls}  return sum;
}}
"""


def functions(count, fan_out):
    text = "#include <stdio.h>\nstatic unsigned table[256];\n"
    for number in range(count):
        text += function(number, {number * step // (fan_out + 1) for step in range(1, fan_out + 1) if number})
    calls = "".join(f"  sum = sum * 31 + f{number}(n + 40, 2);\n" for number in range(count))
    return text + f'int main(int n, char **words) {{\n  unsigned sum = 0;\n{calls}  printf("%u\\n", sum);\n}}'


kind, size = sys.argv[1], int(sys.argv[2])
print(nest(size) if kind == "nest" else functions(size // 12, 0) if kind == "lines" else functions(size, 5))
