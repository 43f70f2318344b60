/* Best so far, with a payload, where the best improves in most iterations.
 * args: 30000
 * quick: 400
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

static struct {
  double range;
  int angle, improvements;
} best;

static double shoot(int angle) {
  double x = 0, speed = 1 + angle * 1e-3 + angle % 3 * 2e-3;
  for (int tick = 0; tick < 15000; tick++) {
    x += speed * 1e-3;
    speed -= speed * speed * 1e-5;
  }
  return x;
}

int main(int argc, char **argv) {
  int angles = atoi(argv[argc - 1]);
  for (int angle = 0; angle < angles; angle++) { /* under test */
    double range = shoot(angle);
    if (range > best.range) {
      best.range = range;
      best.angle = angle;
      if (++best.improvements % 100 == 0)
        printf("%d %a\n", angle, range);
    }
  }
  printf("%d %d\n", best.angle, best.improvements);
  return 0;
}
