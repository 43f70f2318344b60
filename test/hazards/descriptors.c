/*
 * Records come from read and pread and leave through write, mixed with stdio. Some iterations write
 * into the file that later ones read, and one closes the stream that the others read.
 * local: pread goes through the master's descriptor
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define N 300

static unsigned work(unsigned v) {
  for (int k = 0; k < 4000; k++)
    v = (v ^ v >> 14) * 2246822519u + 1;
  return v;
}

int main(void) {
  int out = open("records.bin", O_WRONLY | O_CREAT, 0600);
  for (unsigned k = 0; k < N; k++)
    write(out, &k, sizeof k);
  lseek(out, 200 * sizeof(unsigned), SEEK_SET);
  int in = open("records.bin", O_RDONLY);

  unsigned record;
  while (read(in, &record, sizeof record) == sizeof record) { /* hot */
    unsigned v = work(record);
    char text[16];
    printf("buffered %u\n", v);
    write(STDOUT_FILENO, text, sprintf(text, "%u\n", v));
    if (record == 190 || record == 198)
      write(out, &v, sizeof v);
  }

  for (int i = 0; i < N + 2; i++) { /* hot */
    unsigned pair[2] = {0, 0};
    if (i % 100 == 2)
      write(out, &i, sizeof i);
    long count = pread(in, pair, sizeof pair, i * sizeof(unsigned));
    printf("%ld %u\n", count, work(pair[0] ^ pair[1]));
  }

  FILE *stream = fopen("records.bin", "r");
  for (int i = 0; i < N; i++) { /* under test */
    printf("%u\n", work(getc(stream)));
    if (i % 70 == 69) {
      fclose(stream);
      stream = fopen("records.bin", "r");
    }
  }
  return 0;
}
