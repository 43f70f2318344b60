// With -g, gdb shows the user's file, lines and variables, in the master's text and in a task.
// RUN: %emit -g -O0 %s && %make CC=gcc && cd %t.d/source
// RUN: gdb -q -batch -ex 'break debugging.c:13' -ex 'break debugging.c:15 if row == 7' -ex run \
// RUN:   -ex 'print rows' -ex continue -ex 'print square' -ex backtrace ./program | FileCheck %s
#include <stdio.h>

int main(int argc, char **argv) {
  int rows = 299 + argc;
  // CHECK:      Breakpoint 1, main (argc=1, {{.*}} at specc/source/debugging.c:13
  // CHECK-NEXT: 13 puts("start");
  // CHECK-NEXT: $1 = 300

  puts("start");
  for (int row = 0, square = 0; row < rows; row++, square = row * row)
    printf("%d\n", square);
  // CHECK:      Breakpoint 2{{.*}}, specc_{{[a-z]+}}_0 ({{.*}} at specc/source/debugging.c:15
  // CHECK-NEXT: 15 printf("%d\n", square);
  // CHECK-NEXT: $2 = 49
  // CHECK:      in main ({{.*}} at specc/source/debugging.c:14
  return 0;
}
