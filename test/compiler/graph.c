// RUN: specc %s -o %t --emit-graph=%t.json
// RUN: FileCheck %s < %t.json
// RUN: specc %s -o %t --emit-graph=%t.svg
// RUN: FileCheck %s --check-prefix=PICTURE < %t.svg
#include <stdio.h>

int first[1000], second[1000], total;

static void fill(int *target, int salt) { target[salt % 1000] = salt; }

int main(int argc, char **argv) {
  for (int i = 0; i < 1000; i++)
    fill(first, i + second[i]);
  if (first[argc] < 5 && argv[0][0] != "<&>"[argc])
    total = 1;
  fill(second, argc);
  for (int i = 0; i < 1000; i++) {
    total = total * 3 + first[total & 511];
    printf("%d\n", total);
  }
  return 0;
}

// Sets reach through calls and pointers, and leave out a block's own variables.
// CHECK:      "kind": "loop",
// CHECK:      "location": "{{.*}}graph.c:12",
// CHECK:      "reads": [
// CHECK-NEXT:   "second"
// CHECK-NEXT: ],
// CHECK:      "writes": [
// CHECK-NEXT:   "first"
// CHECK:      "kind": "function",
// CHECK:      "parent": 0,
// CHECK:      "kind": "branch",

// CHECK:      "edges": [
// CHECK:      "kind": "control",
// CHECK-NEXT: "remedy": "it may run before its turn is certain",
// CHECK-NEXT: "speculated": true,
// CHECK:      "to": 2,
// CHECK-NEXT: "variables": [
// CHECK-NEXT:   "first"
// CHECK:      "kind": "WAR",
// CHECK:      "version": 1

// PICTURE-DAG: 12: for (int i = 0; i &lt; 1000; i++)
// PICTURE-DAG: &quot;&lt;&amp;&gt;&quot;
// PICTURE-DAG: stroke-dasharray
