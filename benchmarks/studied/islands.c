/* Tests island bird communities for checkerboard structure against a swap null model.
 * args: 90 60 1650
 * quick: 90 60 70
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* presence/absence tables have species in rows and islands in columns */

int **new_table(int nrow, int ncol)
{
   int r;
   int **t = (int **) malloc(nrow * sizeof(int *));
   if (t == NULL) exit(3);
   for (r = 0; r < nrow; r++)
   {
      t[r] = (int *) calloc(ncol, sizeof(int));
      if (t[r] == NULL) exit(3);
   }
   return t;
}

void free_table(int **t, int nrow)
{
   int r;
   for (r = 0; r < nrow; r++) free(t[r]);
   free(t);
}

double uniform(long *seed)
{
   *seed = (*seed * 48271L) % 2147483647L;
   return *seed / 2147483647.0;
}

void survey(int **t, int nsp, int nisl)
{
   long seed = 20417;
   int sp, isl;
   for (sp = 0; sp < nsp; sp++)
   {
      double dispersal = 0.25 + 0.7 * uniform(&seed);
      for (isl = 0; isl < nisl; isl++)
      {
         double p = dispersal * pow((isl + 1.0) / nisl, 0.4);
         /* every sixth species is kept out by its congener */
         if (sp % 6 == 5 && t[sp - 1][isl]) p *= 0.1;
         t[sp][isl] = uniform(&seed) < p;
      }
   }
}

/* flips 2x2 checkerboards, which keeps all row and column totals */
void shuffle(int **t, int nsp, int nisl, int trials, long *seed)
{
   while (trials-- > 0)
   {
      int a = (int) (uniform(seed) * nsp);
      int b = (int) (uniform(seed) * nsp);
      int i = (int) (uniform(seed) * nisl);
      int j = (int) (uniform(seed) * nisl);
      if (t[a][i] == t[b][j] && t[a][j] == t[b][i] && t[a][i] != t[a][j])
      {
         t[a][i] = t[b][j] = 1 - t[a][i];
         t[a][j] = t[b][i] = 1 - t[a][j];
      }
   }
}

double c_score(int **t, int nsp, int nisl, int **units)
{
   int a, b, i;
   double total = 0.0;
   for (a = 0; a < nsp; a++)
      for (b = 0; b < a; b++)
      {
         int only_a = 0, only_b = 0;
         for (i = 0; i < nisl; i++)
         {
            only_a += t[a][i] > t[b][i];
            only_b += t[b][i] > t[a][i];
         }
         units[a][b] = only_a * only_b;
         total += units[a][b];
      }
   return total / (nsp * (nsp - 1) / 2);
}

int main(int argc, char *argv[])
{
   int nsp, nisl, nrep, rep, a, b, extreme = 0;
   int **obs, **sim, **obs_units, **sim_units, **exceed;
   double observed, c, sum = 0.0, sumsq = 0.0, mean, sd;

   if (argc < 4 || (nsp = atoi(argv[1])) < 2 || (nisl = atoi(argv[2])) < 2
       || (nrep = atoi(argv[3])) < 2)
   {
      printf("Give the numbers of species, islands and replicates.\n");
      return 1;
   }
   obs = new_table(nsp, nisl);
   sim = new_table(nsp, nisl);
   obs_units = new_table(nsp, nsp);
   sim_units = new_table(nsp, nsp);
   exceed = new_table(nsp, nsp);
   survey(obs, nsp, nisl);
   observed = c_score(obs, nsp, nisl, obs_units);

   for (rep = 1; rep <= nrep; rep++)
   {
      long seed = 1 + (7919L * rep * rep + 13) % 2147483646L;
      for (a = 0; a < nsp; a++)
         for (b = 0; b < nisl; b++) sim[a][b] = obs[a][b];
      shuffle(sim, nsp, nisl, 6 * nsp * nisl, &seed);
      c = c_score(sim, nsp, nisl, sim_units);
      sum += c;
      sumsq += c * c;
      if (c >= observed) extreme++;
      for (a = 0; a < nsp; a++)
         for (b = 0; b < a; b++)
            if (sim_units[a][b] >= obs_units[a][b]) exceed[a][b]++;
      if (rep % 500 == 0) printf("... %d replicates done\n", rep);
   }

   mean = sum / nrep;
   sd = sqrt((sumsq - nrep * mean * mean) / (nrep - 1));
   printf("C-score %.4f, null %.4f (sd %.4f), P = %.4f\n", observed, mean, sd,
          (extreme + 1.0) / (nrep + 1.0));
   for (a = 0; a < nsp; a++)
      for (b = 0; b < a; b++)
         if (exceed[a][b] * 1000 < nrep)
            printf("species %d and %d avoid each other (%d units)\n", b, a, obs_units[a][b]);
   free_table(obs, nsp);
   free_table(sim, nsp);
   free_table(obs_units, nsp);
   free_table(sim_units, nsp);
   free_table(exceed, nsp);
   return 0;
}
