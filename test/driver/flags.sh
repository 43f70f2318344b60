# shellcheck shell=bash disable=SC2154
# Diagnostics, side outputs, and flags that belong to one unit.

# The dependency file takes its name and its target from the program.
case_dependency_file() {
  write_main
  mkdir bin
  build -MD m.c -o bin/prog
  find . -name '*.d' -printf '%p holds ' -exec grep -m 1 -o '^[^:]*: m.c' {} \;
}

# -Werror turns a warning that is on by default into an error.
case_werror_missing_return() {
  write_main '' 'int sign(int x) { if (x) return 1; }'
  verdict -Werror -c m.c
  verdict -Werror m.c -o prog
}

# This warning comes from the code generator, not from the parser.
case_werror_large_frame() {
  write_main 'char line[9000]; if (fgets(line, sizeof line, stdin)) puts(line);'
  verdict -Werror -Wframe-larger-than=4096 m.c -o prog
}

# Flags for the linker are used by a one-step build, so they draw no warning.
case_werror_library_path() {
  write_main
  build -Werror -L. m.c -o prog
  run_in_parallel ./prog
}

# The first unit gets a flag that lets it fuse a multiplication with a later addition. The second
# does not, and relies on its product being rounded.
round_twice_beside() {
  write_main 'volatile double a = 0.1; printf("%a\n", rest(a, 10, -1));' \
    'double rest(double, double, double);'
  echo 'double rest(double a, double b, double c) { double p = a * b; return p + c; }' >exact.c
  build -mfma "$1" -c m.c
  build -mfma -ffp-contract=off -c exact.c
  build m.o exact.o -o prog
  run ./prog
}

case_mixed_fp_contract() { round_twice_beside -ffp-contract=fast; }

case_mixed_fast_math() { round_twice_beside -ffast-math; }

# The loop's unit can fuse and the helper's cannot, nor can a task's copy of the helper.
case_mixed_processors() {
  write_main 'static double sums[400];
  for (int i = 0; i < 400; i++)
    for (int k = 0; k < 2000; k++)
      sums[i] += rest(0.1 * (i + k), 10, -(i + k));
  printf("%a %a\n", sums[3], sums[399]);' 'double rest(double, double, double);'
  echo 'double rest(double a, double b, double c) { return a * b + c; }' >helper.c
  build -mfma -c m.c
  build -c helper.c
  build m.o helper.o -o prog
  run_in_parallel ./prog
  SPECC_POLICY=eager SPECC_SLAVES=2 run ./prog
  build -c m.c
  build -mfma -c helper.c
  build helper.o m.o -o prog
  run_in_parallel ./prog
  SPECC_POLICY=eager SPECC_SLAVES=2 run ./prog
}

# Each unit has its own idea of overflow, char, built-in functions and optimization.
case_mixed_dialects() {
  write_main 'printf("%d %d %d %d\n", grows(2147483647), (char)200, wide(), length());' \
    'int grows(int), wide(void), length(void);'
  echo 'int grows(int x) { return x + 1 > x && (char)200 > 0; }' >wraps.c
  echo 'int wide(void) { return sizeof L"a"; }' >wide.c
  echo 'int abs(int); int length(void) { return abs(-3); }' >calls.c
  echo 'int abs(int x) { return 42; }' >abs.c
  build -c m.c
  build -O3 -fwrapv -funsigned-char -c wraps.c
  build -fshort-wchar -mcmodel=large -c wide.c
  build -O0 -g -fno-builtin -c calls.c abs.c
  build wide.o calls.o wraps.o m.o abs.o -o prog
  run_in_parallel ./prog
}

# Each way to ask for dependencies gives Clang's file, and the link step writes none again.
case_dependency_options() {
  write_main '' '#include "h.h"'
  touch h.h
  build -MMD -MP -MF named.dep -MT target -c m.c
  build -Wp,-MMD,passed.dep -MJ entry.json -fstack-usage -c m.c -o other.o
  cat named.dep passed.dep other.su
  grep -o '"file": "[^"]*", "output": "[^"]*"' entry.json
  rm named.dep passed.dep entry.json other.su
  build other.o -o prog -Wl,--dependency-file=link.dep,-Map=link.map
  sed -n '1p; /other.o/p' link.dep
  ! grep -q "$TMPDIR" link.dep || fail "the link depends on a temporary file"
  find . -type f -not -name 'prog_slave' | sort
}

# From the driver, the preprocessor, the parser, the code generator and the linker.
case_diagnostics_once() {
  write_main 'char line[9000]; int idle; if (gets(line)) puts(line);' '#warning mind this
char *gets(char *);'
  transcript -Wall -Wframe-larger-than=4096 -fno-such-flag m.c
  transcript -Wall -Wframe-larger-than=4096 -falign-jumps=8 m.c -o prog
  transcript -Wall -c m.c -lm
  transcript m.o -o prog
  run_in_parallel ./prog
}

# Without -Werror, specc lets these pass as gcc 12 does.
case_werror_old_style() {
  echo 'int main(void) { return puts("") < 0; }' >old.c
  verdict -Werror old.c -o prog
  verdict -pedantic-errors -c old.c
  verdict -Werror -Wno-implicit-function-declaration -c old.c
}

# A failure leaves no output, and does not stop the other files.
case_failures() {
  write_main
  echo 'int broken(void) { return missing; }' >bad.c
  echo 'int absent(void); int main(void) { return absent(); }' >unlinked.c
  touch bad.o prog
  transcript -c bad.c m.c
  transcript unlinked.c -o prog
  transcript -c m.c unlinked.c -o two.o
  transcript m.c -o nowhere/prog
  transcript m.c -o
  transcript
  ls
  build m.o -o prog
  run_in_parallel ./prog
}

# What configure, libtool, CMake and meson ask.
case_queries() {
  echo 'int main(void) { return VALUE; }' >q.c
  local query
  for query in -dumpmachine -dumpversion -print-search-dirs -print-prog-name=ld \
    -print-file-name=libc.so -print-resource-dir -print-multi-os-directory '-E -dM -x c /dev/null' \
    '-DVALUE=1 -E q.c' '-DVALUE=1 -S q.c -o -' '-DVALUE=1 -fsyntax-only q.c' '-MM q.c' \
    '-DVALUE=1 q.c -o /dev/null' '-Werror -c -x c /dev/null -o /dev/null' -Wl,--version; do
    # shellcheck disable=SC2086
    transcript $query
  done
  "$cc" --version | grep -oE '[0-9]+(\.[0-9]+)+' | sed -n 1p
  "$cc" -### q.c 2>&1 | grep -c '^ "'
  ls
}

# A source reaches its object through several jobs.
case_jobs_in_steps() {
  write_main
  build -save-temps -c m.c
  ls m.*
  build m.o -o prog
  run_in_parallel ./prog
  build -fno-integrated-as -g -gsplit-dwarf m.c -o prog
  run_in_parallel ./prog
}

# The compiler is stopped while it waits for its source.
case_terminated() {
  mkfifo pipe.c
  is_specc || return 0
  "$cc" pipe.c -o prog &
  exec 3>pipe.c
  kill -TERM $!
  ! wait $! || fail "it ends as if nothing had happened"
}

# A file rounds as it does when it cannot see another's constants, and as it does with its own.
case_constants_of_other_files() {
  write_main 'printf("%a %a %a\n", tenth() * 10 - 1, step * 10 - 1, count() * 0.1 - 1);
  printf("%a %a %a %d\n", steps[1] * 10 - 1, ten * 0.1 - 1, own(), where() == &step);' \
    'double tenth(void), own(void); int count(void); const double *where(void);
extern const double step, steps[]; extern const int ten;'
  echo 'const double step = 0.1, steps[] = {0, 0.1}; const int ten = 10;
double tenth(void) { return 0.1; }
int count(void) { return 10; }
const double *where(void) { return &step; }
double own(void) { return tenth() * 10 - 1 + (steps[1] * 10 - 1); }' >numbers.c
  build m.c numbers.c -o prog
  run_in_parallel ./prog
  echo 'static volatile double step = 3; double hidden(void) { return step; }' >hidden.c
  "$reference" -O2 -c numbers.c
  build hidden.c m.c numbers.o -o prog
  run_in_parallel ./prog
}
