/* Hydraulic head in a layered 3-D aquifer with pumping wells, by Gauss-Seidel iteration.
 * args: 200 160 48 110
 * quick: 48 40 16 60
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum cell_kind { ACTIVE, FIXED_HEAD, BEDROCK };

struct model {
  size_t nx, ny, nz;
  float *head;
  float *cx, *cy, *cz;  // conductance towards the next cell along each axis
  float *source;
  unsigned char *kind;
};

#define AT(m, x, y, z) (((z) * (m)->ny + (y)) * (m)->nx + (x))

static void *zeroed(size_t count, size_t size) {
  void *p = calloc(count, size);
  if (!p) {
    perror("aquifer_head");
    exit(EXIT_FAILURE);
  }
  return p;
}

static float harmonic(float a, float b) { return a + b > 0 ? 2 * a * b / (a + b) : 0; }

static void build(struct model *m) {
  const size_t cells = m->nx * m->ny * m->nz;
  float *k = zeroed(cells, sizeof *k);
  m->head = zeroed(cells, sizeof(float));
  m->cx = zeroed(cells, sizeof(float));
  m->cy = zeroed(cells, sizeof(float));
  m->cz = zeroed(cells, sizeof(float));
  m->source = zeroed(cells, sizeof(float));
  m->kind = zeroed(cells, 1);

  for (size_t z = 0; z < m->nz; z++)
    for (size_t y = 0; y < m->ny; y++)
      for (size_t x = 0; x < m->nx; x++) {
        const size_t c = AT(m, x, y, z);
        const float wave = sinf(0.07f * x) * cosf(0.05f * y);
        m->head[c] = 50.0f - 10.0f * x / m->nx;
        if (z == 0 || z == m->nz - 1 || y == 0 || y == m->ny - 1 || z < 0.2f * m->nz * wave) {
          m->kind[c] = BEDROCK;
          continue;
        }
        k[c] = (z / 5 % 3 == 1 ? 0.2f : 8.0f) * (1.5f + wave);  // clay between sands
        if (x == 0 || x == m->nx - 1) m->kind[c] = FIXED_HEAD;
        if (z == m->nz - 2) m->source[c] = 0.002f;  // rain
      }

  for (size_t z = 0; z + 1 < m->nz; z++)
    for (size_t y = 0; y + 1 < m->ny; y++)
      for (size_t x = 0; x + 1 < m->nx; x++) {
        const size_t c = AT(m, x, y, z);
        m->cx[c] = harmonic(k[c], k[AT(m, x + 1, y, z)]);
        m->cy[c] = harmonic(k[c], k[AT(m, x, y + 1, z)]);
        m->cz[c] = 0.3f * harmonic(k[c], k[AT(m, x, y, z + 1)]);
      }

  for (size_t w = 1; w <= 6; w++)
    m->source[AT(m, m->nx * w / 7, m->ny * (w * 3 % 7) / 7, m->nz * 3 / 4)] -= 40.0f;
  free(k);
}

// Returns the sum of the squared corrections.
static double relax(struct model *m) {
  const size_t sy = m->nx, sz = m->nx * m->ny;
  float *h = m->head;
  double moved = 0;

  for (size_t z = 1; z < m->nz - 1; z++)
    for (size_t y = 1; y < m->ny - 1; y++)
      for (size_t x = 1; x < m->nx - 1; x++) {
        const size_t c = AT(m, x, y, z);
        if (m->kind[c] != ACTIVE) continue;
        const float west = m->cx[c - 1], east = m->cx[c];
        const float south = m->cy[c - sy], north = m->cy[c];
        const float down = m->cz[c - sz], up = m->cz[c];
        const float inflow = west * h[c - 1] + east * h[c + 1] + south * h[c - sy] +
                             north * h[c + sy] + down * h[c - sz] + up * h[c + sz];
        const float fresh = (inflow + m->source[c]) / (west + east + south + north + down + up);
        moved += (fresh - h[c]) * (fresh - h[c]);
        h[c] = fresh;
      }
  return moved;
}

int main(int argc, char *argv[]) {
  struct model m = {0};
  if (argc == 5) {
    m.nx = strtoul(argv[1], NULL, 10);
    m.ny = strtoul(argv[2], NULL, 10);
    m.nz = strtoul(argv[3], NULL, 10);
  }
  if (m.nx < 8 || m.ny < 8 || m.nz < 8) {
    fputs("usage: aquifer_head NX NY NZ ITERATIONS (sizes of 8 or more)\n", stderr);
    return EXIT_FAILURE;
  }
  const int limit = atoi(argv[4]);
  build(&m);

  for (int it = 1; it <= limit; it++) {
    const double norm = sqrt(relax(&m));
    if (it % 25 == 0) printf("iteration %4d  correction %.4e\n", it, norm);
    if (norm < 1e-4) break;
  }

  double checksum = 0;
  float lowest = INFINITY;
  for (size_t c = 0; c < m.nx * m.ny * m.nz; c++) {
    if (m.kind[c] != ACTIVE) continue;
    checksum += m.head[c] * (double)(c % 13 + 1);
    lowest = fminf(lowest, m.head[c]);
  }
  printf("lowest head %.4f m, checksum %.9e\n", lowest, checksum);

  free(m.head);
  free(m.cx);
  free(m.cy);
  free(m.cz);
  free(m.source);
  free(m.kind);
  return EXIT_SUCCESS;
}
