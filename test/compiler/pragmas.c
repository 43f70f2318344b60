// A pragma that cannot be used is named, with its place, and changes nothing.
//
// RUN: specc %s -o %t 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: %forced %t

int main(int argc, char **argv) {
  int x = argc;
  // CHECK: pragmas.c:[[@LINE+1]]:1: warning: #pragma specc is ignored: expected task, hint, predict, tolerance or sequential, not 'tsak'
#pragma specc tsak
  x++;
  // CHECK: pragmas.c:[[@LINE+1]]:1: warning: {{.*}} undeclared identifier 'absent'
#pragma specc task in(x, absent)
  x++;
  // CHECK: pragmas.c:[[@LINE+1]]:1: warning: {{.*}} not 'ouf'
#pragma specc task ouf(x)
  x++;
  // CHECK: pragmas.c:[[@LINE+1]]:1: warning: {{.*}} undeclared identifier 'missing'
#pragma specc predict(missing, 1)
  x++;
  // CHECK: pragmas.c:[[@LINE+1]]:1: warning: {{.*}} hint must come before an if or a switch
#pragma specc hint(true)
  x++;
  // CHECK: pragmas.c:[[@LINE+1]]:1: warning: {{.*}} expected true or false, not 'maybe'
#pragma specc hint(maybe)
  if (x)
    x++;
  // CHECK: pragmas.c:[[@LINE+1]]:1: warning: {{.*}} undeclared identifier 'close_enough'
#pragma specc tolerance(x, close_enough)
  while (x < 10)
    x++;
  // CHECK: pragmas.c:[[@LINE+1]]:1: warning: {{.*}} lists in parentheses
#pragma specc task in(x
  x++;

  // These are good, in the places where a new statement or an `else` could go astray.
  if (argc > 5)
#pragma specc task
#pragma specc predict(x, 1)
    x = 0;
#pragma specc hint(true, false)
  if (argc < 5)
    if (argc > 3)
      x = 0;
  return x != 11;
  // CHECK: pragmas.c:[[@LINE+1]]:1: warning: {{.*}} it must come before a statement
#pragma specc sequential
}
