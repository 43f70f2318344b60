/* What specc adds to the user's own text. It includes no header of the system's, so the user's
 * feature macros still come first. */
#ifndef SPECC_MASTER_H
#define SPECC_MASTER_H

/* GCC does without some attributes that are meant for Clang. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"
#include "abi.h"
#pragma GCC diagnostic pop

/* A task makes the choices that Clang 19 makes where C leaves them open: the order of arguments,
 * and what is fused. Another compiler may choose otherwise. So there the master runs a loop that
 * has a hook as a task too, and it does not matter who runs which iterations. */
#if __clang_major__ + 0 == 19
#define SPECC_TASKS_ONLY 0
#else
#define SPECC_TASKS_ONLY 1
#endif

#define SPECC_ENTER(due, block, frame, trips)                                                      \
  __extension__({                                                                                  \
    extern specc_task specc_native_##block;                                                        \
    int specc_left = (due) ? specc_enter_v1(block, frame, trips) : SPECC_UNFINISHED;               \
    SPECC_TASKS_ONLY &&specc_left == SPECC_UNFINISHED ? specc_native_##block(frame, -1UL >> 1)     \
                                                      : specc_left;                                \
  })

/* All of a hook counts as its loop's first line. */
#define SPECC_HOOK(statements...) statements
/* It copies variables that may have no value yet. GCC reports that where they are declared. */
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

/* specc has read its own. */
#pragma GCC diagnostic ignored "-Wunknown-pragmas"

/* A frame is an array of bytes, which is read as other types. */
#undef SPECC_AT
#define SPECC_AT(frame, offset, like)                                                              \
  __extension__({                                                                                  \
    typedef __typeof__(like) specc_like;                                                           \
    specc_like specc_taken;                                                                        \
    __builtin_memcpy((void *)&specc_taken, (frame) + (offset), sizeof specc_taken);                \
    specc_taken;                                                                                   \
  })

/* The function's text is there to be read, but its printed copy runs. */
#define SPECC_FORWARD(function, copy, arguments)                                                   \
  extern __typeof__(function) copy;                                                                \
  return copy arguments;
#define SPECC_FORWARD_VOID(function, copy, arguments)                                              \
  extern __typeof__(function) copy;                                                                \
  copy arguments;                                                                                  \
  return;

/* A second name, which other files can use, for what is static. */
#define SPECC_SHARE(name, symbol) extern __typeof__(name) symbol __attribute__((__alias__(#name)));
#define SPECC_SHARE_THREAD(name, symbol)                                                           \
  extern __thread __typeof__(name) symbol __attribute__((__alias__(#name)));
/* Only the assembler can do that for a variable of a function, which must then not be dropped. */
#define SPECC_LABEL(symbol) __asm__(#symbol ".local") __attribute__((__used__))
#define SPECC_SHARE_LOCAL(function, symbol)                                                        \
  static __typeof__(function) *const symbol##_owner __attribute__((__used__)) = function;          \
  __asm__(".globl " #symbol "\n.set " #symbol ", " #symbol ".local");

#endif
