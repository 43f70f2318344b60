/* Splits an advertising budget over campaigns, one spending tier each, for the greatest reach.
 * args: 400 120000 64
 * quick: 80 10000 20
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_TIERS 64

struct campaign {
  int tiers;  // tier 0 is "do not run it"; costs ascend
  int cost[MAX_TIERS];
  double reach[MAX_TIERS];
};

static unsigned long lehmer = 20240229;

static int between(int lo, int hi) {
  lehmer = (unsigned long)(lehmer * 48271ULL % 2147483647);
  return lo + (int)(lehmer % (unsigned long)(hi - lo + 1));
}

// Reach follows an S curve: small spends go unnoticed and large ones saturate.
static void quote(struct campaign *c, int tiers, int fair_share) {
  const double audience = between(20000, 900000);
  const double half = between(fair_share / 2 + 1, fair_share * 3 + 1);
  c->tiers = between(tiers / 2 + 1, tiers);
  c->cost[0] = 0;
  c->reach[0] = 0.0;
  for (int t = 1; t < c->tiers; t++) {
    c->cost[t] = c->cost[t - 1] + between(1, 12 * fair_share / tiers + 1);
    const double x = pow(c->cost[t] / half, 2.2);
    c->reach[t] = audience * x / (1.0 + x);
  }
}

static void fill_table(int n, int budget, const struct campaign camp[n],
                       double best[n + 1][budget + 1], unsigned char choice[n][budget + 1]) {
  for (int b = 0; b <= budget; b++) best[0][b] = 0.0;

  for (int i = 0; i < n; i++) {
    for (int b = 0; b <= budget; b++) {
      best[i + 1][b] = best[i][b];
      choice[i][b] = 0;
      for (int t = 1; t < camp[i].tiers && camp[i].cost[t] <= b; t++) {
        const double total = best[i][b - camp[i].cost[t]] + camp[i].reach[t];
        if (total > best[i + 1][b]) {
          best[i + 1][b] = total;
          choice[i][b] = (unsigned char)t;
        }
      }
    }
  }
}

int main(int argc, char *argv[]) {
  const int n = argc > 1 ? atoi(argv[1]) : 50;
  const int budget = argc > 2 ? atoi(argv[2]) : 5000;
  const int tiers = argc > 3 ? atoi(argv[3]) : 10;
  if (n < 1 || budget < 1 || tiers < 2 || tiers > MAX_TIERS) {
    fputs("usage: ad_budget CAMPAIGNS BUDGET TIERS\n", stderr);
    return EXIT_FAILURE;
  }

  struct campaign *camp = calloc(n, sizeof *camp);
  double (*best)[budget + 1] = malloc((n + 1) * sizeof *best);
  unsigned char (*choice)[budget + 1] = malloc(n * sizeof *choice);
  if (!camp || !best || !choice) {
    perror("ad_budget");
    return EXIT_FAILURE;
  }
  for (int i = 0; i < n; i++) quote(&camp[i], tiers, budget / n);

  fill_table(n, budget, camp, best, choice);

  int left = budget, funded = 0;
  unsigned long checksum = 0;
  for (int i = n - 1; i >= 0; i--) {
    const int t = choice[i][left];
    left -= camp[i].cost[t];
    funded += t != 0;
    checksum = (checksum * 67 + t) % 1000000007;
  }
  for (int q = 1; q <= 4; q++)
    printf("reach at %3d%% of budget: %.1f\n", 25 * q, best[n][budget * q / 4]);
  printf("%d campaigns funded, %d unspent, checksum %lu\n", funded, left, checksum);

  free(choice);
  free(best);
  free(camp);
  return EXIT_SUCCESS;
}
