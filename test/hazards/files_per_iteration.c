/*
 * Each iteration opens and reads a file in several ways. Now and then one is missing, or an earlier
 * iteration has rewritten it, or the same iteration has just added to it.
 */
#include <stdio.h>

static const char *name_of(char *name, int number) {
  sprintf(name, "part%d.txt", number);
  return name;
}

static void make(int number, unsigned seed) {
  char name[32];
  FILE *file = fopen(name_of(name, number), "w");
  fprintf(file, "part %d\n", number);
  for (int k = 0; k < number % 9; k++)
    fprintf(file, "%u%s", seed = seed * 69069 + 1, k % 2 ? "\n" : " ");
  fclose(file);
}

int main(void) {
  for (int number = 0; number < 60; number++)
    if (number != 41)
      make(number, 1);
  FILE *growing = fopen("part7.txt", "a");
  for (int i = 0; i < 240; i++) { /* hot */
    char name[32], line[8], rest[200];
    if (i == 127 || i == 150) {
      fprintf(growing, " %d", i);
      fflush(growing);
    }
    FILE *file = fopen(name_of(name, i % 60), "r");
    if (!file) {
      printf("no %s\n", name);
      continue;
    }
    unsigned v = 0, next;
    fgets(line, sizeof line, file);
    while (fscanf(file, "%u", &next) == 1)
      v = v * 31 + next;
    printf("%s %d %d", line, feof(file), fgetc(file));
    fseek(file, -3, SEEK_END);
    printf(" %d %ld", feof(file), ftell(file));
    printf(" %zu", fread(rest, 2, 9, file));
    printf(" %d", !fgets(line, sizeof line, file));
    rewind(file);
    for (int letter; (letter = getc(file)) != EOF;)
      v += letter;
    fclose(file);
    for (int k = 0; k < 4000; k++)
      v = (v ^ v >> 14) * 2246822519u + 1;
    printf(" %u\n", v);
    if (i == 90)
      make(33, v);
  }
  return fclose(growing);
}
