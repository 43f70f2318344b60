# shellcheck shell=bash disable=SC2154
# What is read, and what may be overwritten.

# A versioned shared library right after the output's name is an input.
case_library_after_output() {
  write_main
  write_announcer h.c
  "$reference" -shared -fPIC h.c -o libh.so.1
  cp libh.so.1 original
  build m.c -o prog libh.so.1
  cmp -s original libh.so.1 || fail "libh.so.1 was overwritten"
  LD_LIBRARY_PATH=. run ./prog
}

# The only source comes from a file on stdin.
case_source_on_stdin() {
  write_main
  build -x c - -o prog <m.c
  run_in_parallel ./prog
}

# A header is precompiled without -c, as makefiles do.
case_make_precompiled_header() {
  write_main 'printf("%d\n", twice(21));'
  echo 'static inline int twice(int x) { return 2 * x; }' >h.h
  build -x c-header h.h -o h.h.pch
  build -include-pch h.h.pch m.c -o prog
  run_in_parallel ./prog
}

# Whatever its name, a file that exists is an input: here an object and a linker script.
case_nameless_inputs_after_output() {
  write_main
  write_announcer h.c
  "$reference" -c h.c -o helper
  echo 'INPUT(helper)' >script
  cp helper original
  build m.c -o prog helper
  run_in_parallel ./prog
  build m.c -o prog script
  run_in_parallel ./prog
  cmp original helper
  cat script
}

# Slaves are replaced, a master in a slave's place is not, and a missing input is an error.
case_slave_names() {
  write_main
  transcript m.c -o prog missing.cpp
  transcript m.c -o prog libmissing.so.2
  is_specc || return 0
  build -static m.c -o prog second
  build m.c -o prog second
  build m.c -o prog second
  [[ ! -e prog_slave ]] || fail "the slave's name was not taken"
  cp prog prog_slave
  cp prog original
  build m.c -o prog
  cmp -s original prog_slave || fail "prog_slave was overwritten"
  grep -q "the slave is 'prog_slave2'" build.log || fail "the other name is not announced"
  run_in_parallel ./prog >output
}

# Sources that can be read only once, one of which includes a file of the current folder.
case_piped_sources() {
  write_main 'printf("%d %s\n", other(), __FILE__[0] == 60 ? __FILE__ : "");' '#include "other.h"'
  echo 'int other(void);' >other.h
  # shellcheck disable=SC2002
  cat m.c | build -x c -c - -o m.o
  build m.o -x c <(echo 'int other(void) { return 5; }') -o prog
  run_in_parallel ./prog
}

# The language comes from -x, or is preprocessed C, assembly or C++.
case_languages() {
  write_main 'printf("%d %d %d\n", seven(), eight(), nine());' 'int seven(void), eight(void), nine(void);'
  mv m.c main.txt
  printf '%s\n' '#define VALUE 7' '.globl seven' "seven: mov \$VALUE, %eax" 'ret' \
    '.section .note.GNU-stack,"",@progbits' >seven.S
  echo 'extern "C" int eight() { try { throw 8; } catch (int x) { return x; } }' >eight.cpp
  echo 'int nine(void) { return 9; }' >nine.c
  build -E nine.c -o nine.i
  build -Werror -x c main.txt -x none seven.S eight.cpp nine.i -lstdc++ -o prog
  run_in_parallel ./prog
}

# Response files nest, and the linker has its own.
case_response_files() {
  write_main 'puts(WORDS);'
  write_announcer 'a b.c'
  build -c 'a b.c'
  echo '"a b.o"' >objects
  echo "'-DWORDS=\"two words\"' m.c" >inner
  echo '@inner -Wl,@objects -o prog' >outer
  build @outer
  run_in_parallel ./prog
}

# The header is found beside its source or given as CMake does, and keeps its own -D.
case_use_precompiled_header() {
  write_main 'printf("%d\n", SCALED);'
  printf '%s\n' '#ifndef SCALE' '#define SCALE 1' '#endif' 'enum { SCALED = 7 * SCALE };' >h.h
  build -DSCALE=6 h.h
  build -include h.h m.c -o prog
  run_in_parallel ./prog
  touch empty.c
  build -Xclang -emit-pch -Xclang -include -Xclang h.h -x c-header -c empty.c -o h.pch
  build -Xclang -include-pch -Xclang h.pch -Xclang -include -Xclang h.h -c m.c
  rm h.pch h.h
  build m.o -o prog
  run_in_parallel ./prog
}

# Clang expands these macros when it compiles, but not with -E.
case_macros_in_pragmas() {
  write_main 'printf("%zu\n", sizeof(struct record));
#pragma unroll STEPS
  for (int i = 0; i < 4; i++)
    putchar(48 + i);' '#define PACKING 2
#define STEPS 2
#pragma pack(push, PACKING)
struct record { char tag; long value; };
#pragma pack(pop)
#undef PACKING'
  build m.c -o prog
  run_in_parallel ./prog
}

# An object from the first release, whose code is in another's after a partial link.
case_released_object() {
  if is_specc; then cp "$here/../released/orbit.o" .; else build -c "$here/../released/orbit.c"; fi
  build orbit.o -o prog
  run_in_parallel ./prog
  write_announcer other.c
  "$reference" -c other.c
  ld.bfd -r orbit.o other.o -o both.o
  build both.o -o prog
  run ./prog | sed -n 1,2p
}
