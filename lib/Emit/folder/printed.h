/* What the functions that specc prints from LLVM IR are written with. They include no other header,
 * and declare the library's functions by how their arguments are passed. */
#ifndef SPECC_PRINTED_H
#define SPECC_PRINTED_H

/* Types are those of the IR, which knows neither `const` nor `unsigned`, nor what a pointer points
 * to. And a shadow address is made from that of an object, but lies outside it. */
#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Warray-bounds"
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wincompatible-library-redeclaration"
#pragma GCC diagnostic ignored "-Wbuiltin-requires-header"
#pragma GCC diagnostic ignored "-Wformat-security"
#pragma GCC diagnostic ignored "-Wdeprecated-non-prototype"
#else
#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
#endif

#define SPECC_SELDOM(test) __builtin_expect(!!(test), 0)
#define SPECC_MOSTLY(test) __builtin_expect(!!(test), 1)
#define SPECC_MAY_BE_UNREAD __attribute__((unused))
/* The same value, of which the compiler then knows nothing. */
#define SPECC_OPAQUE(value)                                                                        \
  ({                                                                                               \
    __auto_type specc_opaque = (value);                                                            \
    __asm__("" : "+r"(specc_opaque));                                                              \
    specc_opaque;                                                                                  \
  })

/* Each byte has a shadow byte in the GS segment, which says what the tracker knows of it. */
typedef char __seg_gs specc_shadow;
#define SPECC_SHADOW(type, at)                                                                     \
  (((__seg_gs struct __attribute__((packed)) { type bits; } *)(at))->bits)
#define SPECC_SHADOW_OF(address) SPECC_SHADOW_AT((long)(address) & 0xfffffffffffL)
#ifdef __clang__
#define SPECC_SHADOW_AT(address) ((specc_shadow *)(address))
#define SPECC_KEEPS_REGISTERS preserve_most
#define SPECC_ROUNDS_AS_IT_RUNS _Pragma("STDC FENV_ACCESS ON")
#else
#define SPECC_SHADOW_AT(address) ((specc_shadow *)SPECC_OPAQUE(address))
#define SPECC_KEEPS_REGISTERS cold
#define SPECC_ROUNDS_AS_IT_RUNS
/* Where the IR has a sine that sets no errno, GCC must not join it with a cosine either. */
double specc_sin(double) __asm__("sin") __attribute__((const));
float specc_sinf(float) __asm__("sinf") __attribute__((const));
#define __builtin_sin specc_sin
#define __builtin_sinf specc_sinf
#endif

/* ---- Memory that C cannot name as one object ---- */

#define SPECC_UNALIGNED(type, address)                                                             \
  (((struct __attribute__((packed)) { type held; } *)(address))->held)
#define SPECC_LOAD(type, address, size)                                                            \
  ({                                                                                               \
    type specc_loaded = {0};                                                                       \
    __builtin_memcpy(&specc_loaded, address, size);                                                \
    specc_loaded;                                                                                  \
  })
#define SPECC_STORE(type, address, size, value)                                                    \
  ({                                                                                               \
    type specc_stored = value;                                                                     \
    __builtin_memcpy(address, &specc_stored, size);                                                \
  })
#define SPECC_BITS(to, from, value)                                                                \
  (((union {                                                                                       \
     from given;                                                                                   \
     to taken;                                                                                     \
   }){value})                                                                                      \
       .taken)
#define SPECC_VOLATILE(call)                                                                       \
  ({                                                                                               \
    call;                                                                                          \
    __asm__ __volatile__("" ::: "memory");                                                         \
  })
#define SPECC_VOLATILE_memcpy(to, from, size)                                                      \
  SPECC_VOLATILE(__builtin_memcpy(SPECC_OPAQUE(to), from, size))
#define SPECC_VOLATILE_memmove(to, from, size)                                                     \
  SPECC_VOLATILE(__builtin_memmove(SPECC_OPAQUE(to), from, size))
#define SPECC_VOLATILE_memset(to, byte, size)                                                      \
  SPECC_VOLATILE(__builtin_memset(SPECC_OPAQUE(to), byte, size))

#define SPECC_ALLOCATE(size, alignment)                                                            \
  ((alignment) <= 16 ? __builtin_alloca(size)                                                      \
                     : (void *)(((long)__builtin_alloca((size) + (alignment)) + (alignment) - 1) & \
                                -(alignment)))
/* Room on the stack that only grows, and at least doubles when it does. */
#define SPECC_REALLOCATE(room, room_size, size, alignment)                                         \
  (room && (size) <= room_size ? room                                                              \
                               : (room_size = (size) > 2 * room_size ? (size) : 2 * room_size,     \
                                  room = SPECC_ALLOCATE(room_size, alignment)))

/* Gives the old value, and whether it was the expected one. */
#define SPECC_EXCHANGE_IF(pair, address, expected, wanted)                                         \
  ({                                                                                               \
    pair specc_pair = {expected, 0};                                                               \
    specc_pair.f1 = __atomic_compare_exchange_n(address, &specc_pair.f0, wanted, 0,                \
                                                __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);               \
    specc_pair;                                                                                    \
  })

/* ---- Arithmetic that C has no operator for ---- */

#define SPECC_WIDE(high, low) ((unsigned __int128)(high) << 64 | (low))
/* The low bits of a value, with the highest of them as its sign. */
#define SPECC_NARROW(type, value, bits)                                                            \
  ((type)((type)((type)(value) << (8 * sizeof(type) - (bits))) >> (8 * sizeof(type) - (bits))))
/* Gives the result, and whether it overflowed. */
#define SPECC_CHECKED(operation, pair, type, left, right)                                          \
  ({                                                                                               \
    type specc_result;                                                                             \
    _Bool specc_overflows = __builtin_##operation##_overflow(left, right, &specc_result);          \
    (pair){specc_result, specc_overflows};                                                         \
  })
#define SPECC_SATURATE(value, is_signed, bits)                                                     \
  ({                                                                                               \
    __int128 specc_exact = (value), specc_most = ((__int128)1 << ((bits) - (is_signed))) - 1;      \
    specc_exact > specc_most ? specc_most : specc_exact < ~specc_most ? ~specc_most : specc_exact; \
  })

static inline unsigned long specc_reverse_bits(unsigned long bits) {
  bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
  bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
  return __builtin_bswap64((bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f));
}

/* The mask has two bits for NaNs, and then one for each class from minus to plus infinity. */
#define SPECC_HAS_CLASS(value, mask)                                                               \
  (((mask) & (__builtin_signbit(value) ? __builtin_fpclassify(3, 4, 8, 16, 32, value)              \
                                       : __builtin_fpclassify(3, 512, 256, 128, 64, value))) != 0)
/* As FLT_ROUNDS numbers the mode. */
#define SPECC_ROUNDING() (0x2d >> (__builtin_ia32_stmxcsr() >> 12 & 6) & 3)

#endif
