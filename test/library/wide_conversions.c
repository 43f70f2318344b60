/* The first %lc takes a lock and reads glibc's table of character sets, a shared mapping. */
#include <locale.h>
#include <stdio.h>

int main(void) {
  setlocale(LC_ALL, "C.UTF-8");
  for (int i = 0; i < 300; i++) { /* under test */
    unsigned x = i;
    for (int k = 0; k < 400; k++)
      x = (x ^ x >> 11) * 2654435761u + k;
    char text[16];
    int length = snprintf(text, sizeof text, "%lc", 160 + x % 999);
    printf("%d %s\n", length, text);
  }
}
