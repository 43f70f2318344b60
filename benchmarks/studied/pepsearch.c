/* Identifies tandem mass spectra against a tryptic peptide database with a target-decoy error estimate.
 * args: 3000 12000
 * quick: 400 700
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <math.h>

#define PROTON 1.00728
#define WATER 18.01056
#define MAX_LEN 30
#define N_BINS 6000
#define PRECURSOR_TOL 3.0

static const char RESIDUES[] = "GASPVTCLNDQKEMHFRYW";
static const double RESIDUE_MASS[26] = {
  ['G'-'A'] = 57.02146, ['A'-'A'] = 71.03711, ['S'-'A'] = 87.03203, ['P'-'A'] = 97.05276,
  ['V'-'A'] = 99.06841, ['T'-'A'] = 101.04768, ['C'-'A'] = 103.00919, ['L'-'A'] = 113.08406,
  ['N'-'A'] = 114.04293, ['D'-'A'] = 115.02694, ['Q'-'A'] = 128.05858, ['K'-'A'] = 128.09496,
  ['E'-'A'] = 129.04259, ['M'-'A'] = 131.04049, ['H'-'A'] = 137.05891, ['F'-'A'] = 147.06841,
  ['R'-'A'] = 156.10111, ['Y'-'A'] = 163.06333, ['W'-'A'] = 186.07931
};

typedef struct { char *seq; double mass; int decoy; } peptide_t;
typedef struct { peptide_t *a; size_t n, cap; } pepvec_t;
typedef struct {
  double precursor, mz[128], height[128];
  int n_peaks;
  const peptide_t *source, *match;
  double score;
} spectrum_t;

static void *must(void *p) {
  if (!p) { fprintf(stderr, "[pepsearch] allocation failed\n"); exit(1); }
  return p;
}

static void add_peptide(pepvec_t *v, const char *s, int len, int decoy) {
  if (v->n == v->cap) {
    v->cap = v->cap * 3 / 2 + 16;
    v->a = must(realloc(v->a, v->cap * sizeof(peptide_t)));
  }
  peptide_t *p = &v->a[v->n++];
  p->seq = must(strndup(s, len));
  p->decoy = decoy;
  p->mass = WATER;
  for (int i = 0; i < len; ++i) p->mass += RESIDUE_MASS[s[i] - 'A'];
  // a decoy is reversed but keeps its C-terminal residue
  if (decoy) for (int i = 0; i < len - 1; ++i) p->seq[i] = s[len - 2 - i];
}

static void digest(pepvec_t *v, const char *prot) {
  for (int i = 0, start = 0; prot[i]; ++i) {
    if ((prot[i] != 'K' && prot[i] != 'R') || prot[i + 1] == 'P') continue;
    int len = i + 1 - start;
    if (len >= 7 && len <= MAX_LEN) {
      add_peptide(v, prot + start, len, 0);
      add_peptide(v, prot + start, len, 1);
    }
    start = i + 1;
  }
}

static int by_mass(const void *a, const void *b) {
  const peptide_t *p = a, *q = b;
  if (p->mass != q->mass) return p->mass < q->mass ? -1 : 1;
  int c = strcmp(p->seq, q->seq);
  return c ? c : p->decoy - q->decoy;
}

// singly charged b and y ions
static int fragment(const peptide_t *p, double *mz) {
  int n = 0;
  double b = 0;
  for (const char *c = p->seq; c[1]; ++c) {
    b += RESIDUE_MASS[*c - 'A'];
    mz[n++] = b + PROTON;
    mz[n++] = p->mass - b + PROTON;
  }
  return n;
}

static void acquire(spectrum_t *s, const pepvec_t *db) {
  double ions[2 * MAX_LEN], quality = 0.1 + 0.6 * drand48();
  do s->source = &db->a[lrand48() % db->n]; while (s->source->decoy);
  s->precursor = s->source->mass + drand48() - 0.5;
  int n = fragment(s->source, ions);
  for (int i = 0; i < n + 60; ++i) {
    if (i < n && drand48() > quality) continue;
    s->mz[s->n_peaks] = i < n ? ions[i] : s->precursor * drand48();
    s->height[s->n_peaks++] = 10 + 90 * drand48();
  }
}

static void identify(spectrum_t *s, const pepvec_t *db) {
  static float binned[N_BINS], corrected[N_BINS];
  double ions[2 * MAX_LEN];

  memset(binned, 0, sizeof binned);
  for (int i = 0; i < s->n_peaks; ++i) binned[(int)(s->mz[i] / 1.0005 + 0.6)] += sqrt(s->height[i]);
  int top = (int)s->precursor + 10;
  for (int i = 0; i < top; ++i) {
    float background = 0;
    for (int j = i < 75 ? 0 : i - 75; j <= i + 75; ++j) background += binned[j];
    corrected[i] = binned[i] - background / 151;
  }

  size_t lo = 0, hi = db->n;
  while (lo < hi) {
    size_t mid = (lo + hi) / 2;
    if (db->a[mid].mass < s->precursor - PRECURSOR_TOL) lo = mid + 1; else hi = mid;
  }
  for (; lo < db->n && db->a[lo].mass <= s->precursor + PRECURSOR_TOL; ++lo) {
    int n = fragment(&db->a[lo], ions);
    double x = 0;
    for (int i = 0; i < n; ++i) x += corrected[(int)(ions[i] / 1.0005 + 0.6)];
    if (!s->match || x > s->score) s->match = &db->a[lo], s->score = x;
  }
}

int main(int argc, char *argv[]) {
  int n_prot = argc > 2 ? atoi(argv[1]) : 0, n_spec = argc > 2 ? atoi(argv[2]) : 0;
  if (n_prot < 1 || n_spec < 1) { fprintf(stderr, "Usage: pepsearch <proteins> <spectra>\n"); return 1; }
  pepvec_t db = {0};
  srand48(11);
  for (int i = 0; i < n_prot; ++i) {
    char prot[801] = {0};
    for (int j = 200 + lrand48() % 600; j >= 0; --j) prot[j] = RESIDUES[lrand48() % 19];
    digest(&db, prot);
  }
  qsort(db.a, db.n, sizeof(peptide_t), by_mass);
  printf("[digest] %zu peptides\n", db.n);

  spectrum_t *run = must(calloc(n_spec, sizeof(spectrum_t)));
  for (int i = 0; i < n_spec; ++i) acquire(&run[i], &db);
  for (int i = 0; i < n_spec; ++i) {
    identify(&run[i], &db);
    if (i % 1000 == 0) printf("[search] scan %d\t%s\t%.3f\n", i, run[i].match->seq, run[i].score);
  }

  puts("cutoff\ttargets\tdecoys\tcorrect\tFDR");
  for (int cut = 20; cut <= 100; cut += 10) {
    int n[2] = {0, 0}, right = 0;
    for (int i = 0; i < n_spec; ++i)
      if (run[i].score >= cut) ++n[run[i].match->decoy], right += run[i].match == run[i].source;
    printf("%d\t%d\t%d\t%d\t%.4f\n", cut, n[0], n[1], right, n[0] ? (double)n[1] / n[0] : 0.0);
  }
  for (size_t i = 0; i < db.n; ++i) free(db.a[i].seq);
  free(db.a); free(run);
  return 0;
}
