// A forecast leaps over the iterations of a linear generator.
//
// RUN: specc %s -o %t && clang -O2 %s -o %t.plain && %t.plain > %t.wanted
// DEFINE: %{run} = env SPECC_POLICY=eager SPECC_SLAVES=2 SPECC_STATS=%t.json
// RUN: %{run} %t | cmp - %t.wanted
// RUN: %counts %t.json @shifted 'leaps > 2 and guesses["forecast"]["wrong"] == 0'
// RUN: %counts %t.json @library 'leaps > 2 and guesses["forecast"]["wrong"] == 0'
// RUN: %counts %t.json @varying 'leaps == 0 and forecasts > 2'
// RUN: %counts %t.json @rare 'guesses["forecast"]["right"] > 2 and guesses["forecast"]["wrong"] < 3'
// RUN: %{run} SPECC_SHARED_MEMORY=0 %t | cmp - %t.wanted
// RUN: %counts %t.json @shifted 'leaps > 2 and guesses["forecast"]["wrong"] == 0'
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 400000 };
static unsigned long state = 88172645463325252u;
static unsigned results[COUNT];

static unsigned long draw(void) {
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

static unsigned work(unsigned value) {
  for (int k = 0; k < 40; k++)
    value = value * value / 7 + k;
  return value;
}

static void show(void) {
  unsigned digest = 0;
#pragma specc sequential
  for (int i = 0; i < COUNT; i++)
    digest = digest * 31 + results[i];
  printf("%u %lu\n", digest, state);
}

static void shifted(void) {
  for (int i = 0; i < COUNT; i++) // @shifted
    results[i] = work(draw()) + work(draw());
}

static void library(void) {
  for (int i = 0; i < COUNT; i++) // @library
    results[i] = work(lrand48());
}

static void varying(void) {
  for (int i = 0; i < COUNT; i++) // @varying
    results[i] = work(draw() % 5 ? 1 + i : draw());
}

/* The samples show a rule, which then fails now and again. */
static void rare(void) {
  for (int i = 0; i < COUNT; i++) // @rare
    results[i] = work(draw() % 30000 ? 1 + i : draw());
}

int main(void) {
#pragma specc sequential
  {
    shifted(), show();
    library(), show();
    varying(), show();
    rare(), show();
  }
  return 0;
}
