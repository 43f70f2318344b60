// Only a recursion whose ranges are proven may run in place, and only calls whose
// ranges lie apart run side by side.
//
// RUN: specc -Rpass=specc %s -o %t 2>&1 | FileCheck %s
// RUN: clang -O2 %s -o %t.plain
// RUN: env SPECC_POLICY=eager SPECC_SLAVES=2 SPECC_STATS=%t.json %t | cmp - <(%t.plain)
// RUN: %counts %t.json 'function @merges' 'calls_in_place > 100'
// RUN: %counts %t.json 'function @pointers' 'calls_in_place > 100'
// RUN: %counts %t.json 'function @overlap' 'calls_in_place == 0'

#include <stdio.h>

enum { N = 5000 };
static int data[N + 8], other[N], calls;

static void merge(int *a, int low, int middle, int high) {
  int i = low, j = middle + 1, k = low;
  while (i <= middle && j <= high)
    other[k++] = a[i] <= a[j] ? a[i++] : a[j++];
  while (i <= middle)
    other[k++] = a[i++];
  while (j <= high)
    other[k++] = a[j++];
  for (k = low; k <= high; k++)
    a[k] = other[k];
}

static void inclusive(int *a, int low, int high) {
  if (low >= high)
    return;
  int middle = low + (high - low) / 2;
  // CHECK: ranges.c:[[@LINE+1]]:3: remark: function can run out of order in place
  inclusive(a, low, middle); // @merges
  inclusive(a, middle + 1, high);
  merge(a, low, middle, high);
}

static void between(int *first, int *end) {
  if (end - first < 4) {
    for (int *each = first; each < end; each++)
      *each *= 3;
    return;
  }
  // CHECK: ranges.c:[[@LINE+1]]:3: remark: function can run out of order in place
  between(first, first + (end - first) / 2); // @pointers
  between(first + (end - first) / 2, end);
}

// Each call also touches the first item of the next.
static void overlapping(int *a, int count) {
  if (count < 2) {
    if (count == 1)
      a[1] += a[0] % 7;
    return;
  }
  // CHECK: ranges.c:[[@LINE+1]]:3: remark: function can run out of order in place
  overlapping(a, count / 2); // @overlap
  overlapping(a + count / 2, count - count / 2);
}

static void indirect(int *a, int low, int high) {
  if (high - low < 2) {
    a[a[low] & 1023] += low;
    return;
  }
  // CHECK: ranges.c:[[@LINE+1]]:3: remark: function can run out of order on slaves
  indirect(a, low, (low + high) / 2);
  indirect(a, (low + high) / 2, high);
}

static void counted(int *a, int count) {
  if (count < 2) {
    a[0] = calls++;
    return;
  }
  // CHECK: ranges.c:[[@LINE+1]]:3: remark: function can run out of order on slaves
  counted(a, count / 2);
  counted(a + count / 2, count - count / 2);
}

static void show(void) {
  unsigned check = 0;
  for (int i = 0; i < N; i++)
    check = check * 31 + data[i];
  printf("%u\n", check);
}

int main(void) {
  for (int i = 0; i < N; i++)
    data[i] = i * 7919 % 1009;
  inclusive(data, 0, N - 1), show();
  between(data, data + N), show();
  overlapping(data, N), show();
  indirect(data, 0, N), show();
  counted(data, N), show();
  return 0;
}
