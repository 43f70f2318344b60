// RUN: rm -rf %t.d
// RUN: specc %s -o %t --emit-source=%t.d
// RUN: FileCheck %s --check-prefix=MASTER < %t.d/generated.master.c
// RUN: FileCheck %s --check-prefix=SLAVE < %t.d/generated.slave.c
// RUN: clang -w -fsyntax-only -I%t.d %t.d/generated.slave.c %t.d/specc.tables.c
// RUN: %forced SPECC_STATS=%t.json %t | FileCheck %s --check-prefix=OUTPUT
// RUN: %counts %t.json generated.c:13 'tasks_committed > 5'
int printf(const char *, ...);

static int find(int limit) {
  int squares[300], scratch;
  long sum = 0;
  for (int i = 0; i < limit; i++) {
    scratch = squares[i] = i * i;
    sum += scratch;
    if (printf("%s", "") + scratch > 40000)
      return squares[i / 2] + sum;
  }
  return -1;
}

int main(int argc, char **argv) { return printf("%d\n", find(299 + argc)) < 0; }

// MASTER:      { int i = 0;{{.*}}SPECC_DUE(0, specc_trips)
// MASTER-SAME: &squares)
// MASTER-NOT:  scratch
// MASTER-SAME: specc_enter_v1(0, specc_frame_0, specc_trips);
// MASTER-SAME: if (specc_how == 2) return
// MASTER-SAME: for (; i < limit; i++) {

// SLAVE: int specc_native_0(
// SLAVE: int scratch;
// SLAVE: long sum = SPECC_AT(
// SLAVE: scratch = (*squares)[i] = i * i;
// SLAVE: specc_exit = 2; goto specc_leave;

// OUTPUT: 2737101
