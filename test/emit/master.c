// The master is the user's text with hooks, and that text is what runs.
// RUN: %emit %s -DLIMIT=40000
// RUN: grep -v '^//' %t.d/source/master.master.c | FileCheck %s --check-prefix=MASTER
// RUN: FileCheck %s --check-prefix=SLAVE < %t.d/source/master.slave.c
// RUN: sed -i 's/"as written/"as edited/' %t.d/source/master.master.c
// DEFINE: %{run} = %forced SPECC_STATS=%t.json %pair | FileCheck %s --check-prefix=OUTPUT && \
// DEFINE:   %counts %t.json master.c:20 'tasks_committed > 5'
// RUN: %make CC=clang && %{run}
// RUN: %make CC=gcc && %{run}
#include <stdio.h>

#define SQUARE(x) ((x) * (x))
static int bias = 1;

static int find(int limit) {
  static int calls;
  int squares[300], scratch;
  long sum = calls++;
  /* Stops at the first large square. */
  for (int i = 0; i < limit; i++) {
    scratch = squares[i] = SQUARE(i) * bias;
    sum += scratch;
    if (printf("%s", "") + scratch > LIMIT)
      return squares[i / 2] + sum + --calls;
  }
  return -1;
}

int main(int argc, char **argv) {
  bias = argc;
  return printf("as written: %d\n", find(299 + argc)) < 0;
}

// MASTER:      #define LIMIT 40000
// MASTER-NEXT: #line 1 "specc/source/master.c"
// MASTER:      #define SQUARE(x)
// MASTER:      static int calls SPECC_LABEL([[CALLS:[a-z_0-9]+]]);
// MASTER:      /* Stops at the first large square. */
// MASTER-NEXT: { int i = 0;
// MASTER-NEXT: #line 20
// MASTER-NEXT: SPECC_HOOK({
// MASTER:      SPECC_DUE(0, specc_trips)
// MASTER:      &squares)
// MASTER-NOT:  scratch
// MASTER:      SPECC_ENTER(specc_due, 0, specc_frame_0, specc_trips);
// MASTER:      if (specc_how == 2) return
// MASTER:      #line 20
// MASTER-NEXT: for (; i < limit; i++) {
// MASTER-NEXT: scratch = squares[i] = SQUARE(i) * bias;
// MASTER-DAG:  SPECC_SHARE(bias,
// MASTER-DAG:  SPECC_SHARE_LOCAL(find, [[CALLS]])

// SLAVE:      Block 0, native: the loop at specc/source/master.c:20, in find
// SLAVE-NEXT: for (int i = 0; i < limit; i++)
// SLAVE:      of the frame: &squares
// SLAVE:      #line 20 "specc/source/master.c"
// SLAVE-NEXT: int specc_native_0(
// SLAVE:      for (;;) {
// SLAVE:      scratch = {{.*}}bias

// OUTPUT: as edited: 2737101
