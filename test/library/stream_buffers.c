/*
 * A buffered and an unbuffered stream append to one file, so the file shows where each flush
 * happened. That depends on the buffer, and on how the text is cut into calls and conversions.
 */
#include <stdio.h>
#include <string.h>

#define N 120

static char buffer[4096], wide[3000];

static void write_rows(FILE *rows, FILE *marks) {
  for (int i = 0; i < N; i++) { /* hot */
    unsigned long v = i;
    for (int k = 0; k < 1500; k++)
      v = v * 6364136223846793005ul + (v >> 40) + 1;
    int count = 0;
    fprintf(rows, "%d: %*lx %.3Lf%n %.*s\n%g%% ", i, (int)(v >> 59), v >> 30, v / 7.0L, &count,
            i % 9, "abcdefghij", v / 3.0);
    for (int k = 0; k < count % 7; k++)
      putc('a' + k, rows);
    fputs(wide + sizeof wide - 1 - (v >> 58), rows);
    if (i % 16 == 5)
      fprintf(rows, "%.700s\n%.900s", wide, wide);
    fprintf(marks, "[%d]", i);
    /* A long line, so that the buffer fills up near its end. */
    for (int k = 0; k < 12 + i % 5; k++)
      fprintf(rows, "%.70s", wide);
    fputs("end\n", rows);
    fprintf(rows, "%.200s", wide);
    fputc('|', marks);
    /* Whole blocks, in one piece and in two. */
    if (i % 16 == 9) {
      fflush(rows);
      fprintf(rows, "%.1024s%.1024s", wide, wide);
      fputc('|', marks);
      fprintf(rows, "%.2047s%c", wide, '.');
      fputc('|', marks);
      fflush(rows);
      fprintf(rows, "%.1000s%.1000s%.48s", wide, wide, wide);
      fputc('|', marks);
    }
  }
}

static void run(const char *name, int mode, size_t size, int late) {
  FILE *rows = fopen(name, "a"), *marks = fopen(name, "a");
  setvbuf(marks, NULL, _IONBF, 0);
  if (late)
    fputs("before the buffer\n", rows);
  setvbuf(rows, size == 0 ? NULL : buffer, mode, size);
  write_rows(rows, marks);
  fclose(marks);
  fclose(rows);
}

int main(void) {
  memset(wide, 'w', sizeof wide - 1);
  run("tiny", _IOFBF, 24, 0);
  run("small", _IOFBF, 200, 0);
  run("block", _IOFBF, 1024, 0);
  run("late", _IOFBF, 4096, 1);
  run("short lines", _IOLBF, 50, 0);
  run("lines", _IOLBF, 1024, 0);
  run("late lines", _IOLBF, 0, 1);
  run("none", _IONBF, 0, 0);
  return 0;
}
