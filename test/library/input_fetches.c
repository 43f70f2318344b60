/*
 * A program can see when a stream fetches from its descriptor: in what is left for `read`, in what
 * a second stream on that descriptor gets, and in when a line-buffered stdout is flushed.
 * Some fields hold NUL bytes.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define N 128

static unsigned long out[N];

static inline unsigned long churn(unsigned long v) {
  for (int k = 0; k < 1500; k++)
    v = v * 6364136223846793005ul + (v >> 40) + 1;
  return v;
}

static void show(const char *name, FILE *stream) {
  unsigned long sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 31 + out[i];
  printf("%s: %lx, descriptor at %ld", name, sum, (long)lseek(fileno(stream), 0, SEEK_CUR));
  printf(", then %d\n", getc(stream));
}

static FILE *open_with(const char *name, int mode, char *buffer, size_t size) {
  FILE *stream = fopen(name, "r");
  setvbuf(stream, buffer, mode, size);
  return stream;
}

/* Each number ends where `scanf` has to look at one more byte. */
static void scan_numbers(const char *name, FILE *stream) {
  for (int i = 0; i < N; i++) { /* hot */
    unsigned long v = 0;
    if (fscanf(stream, "%lu", &v) != 1)
      break;
    out[i] = churn(v);
  }
  show(name, stream);
}

static void scan_fields(const char *name, FILE *stream) {
  for (int i = 0; i < N; i++) { /* hot */
    char field[16];
    memset(field, '#', sizeof field);
    if (fscanf(stream, "%15[^;];", field) != 1)
      break;
    unsigned long v = 0;
    for (size_t k = 0; k < sizeof field; k++)
      v = v * 131 + field[k];
    out[i] = churn(v);
  }
  show(name, stream);
}

static void peek_bytes(const char *name, FILE *stream) {
  for (int i = 0; i < N; i++) { /* hot */
    int first = getc(stream);
    out[i] = churn(first * 256 + ungetc(getc(stream), stream));
  }
  show(name, stream);
}

static void read_both(FILE *one, FILE *other) {
  for (int i = 0; i < N; i++) {
    unsigned long v[2][8];
    if (fread(v[0], sizeof v[0], 1, one) + fread(v[1], sizeof v[1], 1, other) != 2)
      break;
    out[i] = churn(v[0][3] * 3 + v[1][3]);
  }
  show("one descriptor", one);
}

static void prompt(FILE *answers, FILE *marks) {
  for (int i = 0; i < N; i++) { /* hot */
    unsigned long v = 0;
    putc('<', marks);
    printf("%d? ", i);
    if (i % 3 == 0)
      v = getc(answers);
    else if ((i % 3 == 1 ? fscanf(answers, "%lu", &v) : fread(&v, 2, 1, answers)) != 1)
      v = 1;
    out[i] = churn(v);
    putc('>', marks);
  }
  show("prompts", answers);
}

/* A queue in a pipe that is nearly full, so each record must leave it before the next goes in. */
static void circulate(void) {
  int ends[2];
  if (pipe(ends) != 0)
    return;
  FILE *from = fdopen(ends[0], "r"), *to = fdopen(ends[1], "w");
  unsigned long record[64] = {0};
  for (; record[0] < 100; record[0]++)
    fwrite(record, sizeof record, 1, to);
  fflush(to);
  for (int i = 0; i < N; i++) { /* hot */
    unsigned long next[64];
    if (fread(next, sizeof next, 1, from) != 1)
      break;
    out[i] = next[0] = churn(next[0]);
    fwrite(next, sizeof next, 1, to);
  }
  show("queue", from);
}

int main(void) {
  static char buffer[256];
  FILE *numbers = fopen("numbers", "w"), *fields = fopen("fields", "w");
  for (int i = 0; i < 1000; i++) {
    fprintf(numbers, " %31d", i * 7919);
    fprintf(fields, "%d%c%d%c;", i, i % 3 ? '-' : 0, i * 7, i % 5 ? 0xff : 0);
  }
  fclose(numbers);
  fclose(fields);

  scan_numbers("whole block", fopen("numbers", "r"));
  scan_numbers("unbuffered", open_with("numbers", _IONBF, NULL, 0));
  scan_numbers("tiny buffer", open_with("numbers", _IOFBF, buffer, 50));
  scan_fields("fields", fopen("fields", "r"));
  scan_fields("unbuffered fields", open_with("fields", _IONBF, NULL, 0));
  peek_bytes("peeked", open_with("fields", _IOFBF, buffer + 128, 128));
  circulate();
  FILE *one = fopen("numbers", "r");
  read_both(one, fdopen(dup(fileno(one)), "r"));

  FILE *marks = fdopen(dup(STDOUT_FILENO), "w");
  setvbuf(marks, NULL, _IONBF, 0);
  fflush(stdout);
  setvbuf(stdout, NULL, _IOLBF, 0);
  prompt(open_with("fields", _IONBF, NULL, 0), marks);
  prompt(open_with("fields", _IOLBF, buffer, 30), marks);
  return 0;
}
