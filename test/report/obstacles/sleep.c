// RUN: %python %S/../first_finding.py %s %t
// finding: blocked: Waiting for input, output or a timer
#include <stdio.h>
#include <unistd.h>

int main(void) {
  for (int i = 0; i < 3; i++)
    printf("%d\n", usleep(100000));
}
