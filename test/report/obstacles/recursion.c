// RUN: %python %S/../first_finding.py %s %t SPECC_SLAVES=0
// finding: no-loop: walk
#include <stdio.h>

static unsigned long walk(int depth, unsigned long state) { return depth == 0 ? (state ^ state >> 29) * 0x9e3779b97f4a7c15 : walk(depth - 1, walk(depth - 1, state) + 1) ^ depth; } // @blamed

int main(int argc, char **argv) { printf("%lx\n", walk(26, argc)); }
