// The program's partner writes each question only once it has the last answer, and what follows
// the end marker is left for the next reader.
//
// RUN: specc %s -o %t
// RUN: rm -f %t.in %t.out && mkfifo %t.in %t.out
// RUN: (%forced SPECC_STATS=%t.json timeout 60 %t; cat) < %t.in > %t.out & true
// RUN: exec 3> %t.in 4< %t.out
// RUN: for n in $(seq 20); do printf "$n\n1\n1\n" >&3; read a <&4; read b <&4; read b <&4; test $a = $((n * n)); done
// RUN: printf '0\nleft over\n' >&3 && exec 3>&-
// RUN: grep 'left over' <&4
// RUN: %counts %t.json conversation.c:19 'tasks_committed > 0'
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  char line[32];
  setvbuf(stdin, NULL, _IONBF, 0);
  setvbuf(stdout, NULL, _IOLBF, 0);
  while (fgets(line, sizeof line, stdin) && atoi(line) != 0)
    printf("%d\n", atoi(line) * atoi(line));
  return 0;
}
