# shellcheck shell=bash disable=SC2154
# Which objects and members a program gets, and in which order.

# The combined object holds a unit from this compiler and one from another.
case_partial_link_mixed() {
  write_main
  write_announcer other.c
  build -c m.c
  "$reference" -c other.c
  build -r m.o other.o -o both.o
  build both.o -o prog
  run ./prog
}

# Nothing refers to the member, and its constructor must run exactly once.
case_whole_archive() {
  write_main
  write_announcer plugin.c
  build -c plugin.c
  ar rc libplugin.a plugin.o
  build m.c -o prog -Wl,--whole-archive libplugin.a -Wl,--no-whole-archive
  run_in_parallel ./prog
}

# objcopy changes an object after its unit was recorded. Stripping it changes nothing that matters.
case_edited_objects() {
  write_main 'printf("%d\n", renamed());' 'int renamed(void);'
  echo 'int original(void) { return 3; }' >other.c
  build -g -c m.c other.c
  objcopy --redefine-sym original=renamed other.o
  strip -g m.o
  build m.o other.o -o prog
  run_in_parallel ./prog
}

# The loop is in a member. Others are taken by -u, by a second pass over a group, or not at all.
case_archive_kinds() {
  write_main 'printf("%d\n", first());' 'int first(void);'
  echo 'int second(void); int first(void) { return second() + 1; }' >first.c
  echo 'int third(void); int second(void) { return third() + 1; }' >second.c
  echo 'int third(void) { return 1; }' >third.c
  write_announcer wanted.c
  echo 'int anchor;' >>wanted.c
  write_announcer unwanted.c
  build -c m.c first.c third.c wanted.c unwanted.c
  "$reference" -c second.c
  mkdir lib
  ar rcT lib/libthin.a m.o first.o third.o unwanted.o
  ar rc lib/odd.name second.o wanted.o
  build -u anchor -Llib -Wl,--start-group -lthin -l:odd.name -Wl,--end-group -o prog
  run_in_parallel ./prog
}

# Two members have one name, and the whole archive holds both compilers' code.
case_members_with_one_name() {
  write_main
  mkdir a b
  write_announcer a/part.c
  write_announcer b/part.c
  build -c a/part.c -o a/part.o
  "$reference" -c b/part.c -o b/part.o
  build -c m.c
  ar qc liball.a a/part.o m.o b/part.o
  build -L. -Wl,--whole-archive -lall -Wl,--no-whole-archive -o prog
  run_in_parallel ./prog
}

# Constructors, a section's entries and weak definitions follow the order of the link.
case_link_order() {
  write_main 'for (const char **p = __start_names; p < __stop_names; p++) puts(*p);
  puts(which());' 'extern const char *__start_names[], *__stop_names[], *which(void);'
  local name
  for name in one two three four; do
    write_announcer $name.c
    echo "__attribute__((section(\"names\"), used)) static const char *name = \"$name\";" >>$name.c
  done
  echo '__attribute__((weak)) const char *which(void) { return __FILE__; }' | tee early.c >late.c
  "$reference" -c one.c three.c early.c
  build one.o m.c two.c three.o early.o four.c late.c -o prog
  run_in_parallel ./prog
}

# A library that specc built calls back into the program.
case_shared_library() {
  write_main 'for (int i = 0; i < 400; i++) {
    for (int k = 0; k < 20000; k++)
      out[i] = out[i] * out[i] + step;
    if (i % 100 == 0)
      advance();
  }
  printf("%u %u\n", out[50], out[399]);' 'unsigned step; void advance(void);'
  echo 'extern unsigned step; void advance(void) { step++; }' >lib.c
  build -fPIC -c lib.c
  build -shared lib.o -o libstep.so
  build -nostartfiles -Wl,-shared lib.o -o libother.so
  build m.c -L. -lstep -Wl,-rpath,"\$ORIGIN",--gc-sections -s -o prog
  run_in_parallel ./prog
  ls lib*
}

case_own_linker_script() {
  write_main
  ld.bfd --verbose | sed -n '/^=====/,/^=====/{/^=====/!p}' >whole.ld
  build -no-pie -T whole.ld m.c -o prog
  run_in_parallel ./prog
}

case_without_runtime() {
  write_main
  build_sequentially -static -static m.c -o prog
  run ./prog
  build_sequentially -flto -flto m.c -o prog
  run ./prog
  build_sequentially twice -Wl,--version-script=<(echo '{ local: *; };') m.c -o prog
  run ./prog
  build -flto -fno-lto -no-pie m.c -o prog
  run_in_parallel ./prog
}

# The program's assembly clashes only once its files are merged, which specc does not foresee.
case_own_fault() {
  write_main '' '__asm__(".pushsection .data; mine: .byte 1; .popsection");'
  echo '__asm__(".pushsection .data; mine: .byte 2; .popsection");' >other.c
  SPECC_SELF_CHECK=0 build_sequentially '' m.c other.c -o prog
  run ./prog
  is_specc || return 0
  ! "$cc" m.c other.c -o checked 2>build.log || fail "the self-check passes"
  grep -q 'self-check failed' build.log
  [[ ! -e checked ]]
}

case_gold() {
  write_main
  build -fuse-ld=gold m.c -o prog
  run_in_parallel ./prog
}
