/* Maps clarity and reverberation over the seats of a shoebox hall by image sources.
 * args: 28 40 20
 * quick: 28 2 6
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BANDS   4
#define BINS    2000    /* one per millisecond */
#define C_AIR   343.0f
#define DIE(m)  do { fprintf(stderr, "hall: %s\n", m); exit(1); } while (0)

struct image {
    float pos[3];
    float gain[BANDS];
};

struct hall {
    float size[3], source[3];
    struct image *images;
    size_t n_images, room_for;
    float echogram[BANDS][BINS];
};

struct seat {
    float c80[BANDS], edt[BANDS];
};

static const int   band_hz[BANDS]  = { 250, 500, 1000, 2000 };
static const float air_loss[BANDS] = { 0.0003f, 0.0006f, 0.0011f, 0.0024f };
static const float absorb[6][BANDS] = {
    { 0.15f, 0.12f, 0.10f, 0.10f },     /* stage wall */
    { 0.35f, 0.50f, 0.60f, 0.60f },     /* rear wall  */
    { 0.20f, 0.17f, 0.15f, 0.12f },     /* left       */
    { 0.20f, 0.17f, 0.15f, 0.12f },     /* right      */
    { 0.55f, 0.70f, 0.80f, 0.85f },     /* audience   */
    { 0.12f, 0.10f, 0.08f, 0.08f },     /* ceiling    */
};

static void add_image(struct hall *h, const int cell[3])
{
    if (h->n_images == h->room_for) {
        h->room_for += h->room_for / 2 + 256;
        h->images = realloc(h->images, h->room_for * sizeof *h->images);
        if (!h->images)
            DIE("no memory for image sources");
    }
    struct image *im = &h->images[h->n_images++];
    for (int b = 0; b < BANDS; b++)
        im->gain[b] = 1.0f;
    for (int ax = 0; ax < 3; ax++) {
        int n = cell[ax];
        int far = n > 0 ? (n + 1) / 2 : -n / 2, near = abs(n) - far;
        im->pos[ax] = n * h->size[ax] + (n % 2 ? h->size[ax] - h->source[ax] : h->source[ax]);
        for (int b = 0; b < BANDS; b++)
            im->gain[b] *= powf(1 - absorb[2 * ax][b], near) * powf(1 - absorb[2 * ax + 1][b], far);
    }
}

static void listen_at(struct hall *h, float x, float y, float z)
{
    memset(h->echogram, 0, sizeof h->echogram);
    for (size_t i = 0; i < h->n_images; i++) {
        const struct image *im = &h->images[i];
        float dx = im->pos[0] - x, dy = im->pos[1] - y, dz = im->pos[2] - z;
        float r = sqrtf(dx * dx + dy * dy + dz * dz);
        int ms = (int)(1000.0f * r / C_AIR);
        if (ms >= BINS)
            continue;
        for (int b = 0; b < BANDS; b++)
            h->echogram[b][ms] += im->gain[b] * expf(-air_loss[b] * r) / (r * r);
    }
}

static void rate(const float *e, float *c80, float *edt)
{
    int direct = 0, t;
    double early = 0, late = 0;

    while (direct < BINS - 1 && e[direct] == 0)
        direct++;
    for (t = direct; t < BINS; t++)
        *(t < direct + 80 ? &early : &late) += e[t];
    *c80 = 10 * log10(early / (late + 1e-20));

    /* Early decay time: the first 10 dB of the decay curve, times six. */
    double left = early + late;
    for (t = direct; t < BINS && left > 0.1 * (early + late); t++)
        left -= e[t];
    *edt = 0.006f * (t - direct);
}

int main(int argc, char **argv)
{
    static struct hall h = { .size = { 42, 21, 16 }, .source = { 4, 9.3f, 2.4f } };

    if (argc != 4)
        DIE("arguments are reflection order, rows, seats per row");
    int order = atoi(argv[1]), rows = atoi(argv[2]), across = atoi(argv[3]);
    if (order < 1 || rows < 1 || across < 1)
        DIE("arguments must be positive");

    for (int i = -order; i <= order; i++)
        for (int j = -order; j <= order; j++)
            for (int k = -order; k <= order; k++)
                add_image(&h, (int[3]){ i, j, k });
    printf("%zu image sources\n", h.n_images);

    struct seat *seats = calloc((size_t)rows * across, sizeof *seats);
    if (!seats)
        DIE("no memory for seats");
    for (int r = 0; r < rows; r++)
        for (int s = 0; s < across; s++) {
            struct seat *p = &seats[r * across + s];
            listen_at(&h, 10 + 30 * (r + 0.5f) / rows, 1 + 19 * (s + 0.5f) / across, 1.2f);
            for (int b = 0; b < BANDS; b++)
                rate(h.echogram[b], &p->c80[b], &p->edt[b]);
        }

    puts("C80 at 1 kHz, dB");
    for (int r = 0; r < rows; r++) {
        printf("row %2d", r + 1);
        for (int s = 0; s < across; s++)
            printf(" %5.1f", seats[r * across + s].c80[2]);
        putchar('\n');
    }
    for (int b = 0; b < BANDS; b++) {
        double sum = 0;
        for (int i = 0; i < rows * across; i++)
            sum += seats[i].edt[b];
        printf("%4d Hz: mean EDT %.3f s\n", band_hz[b], sum / (rows * across));
    }
    free(seats);
    free(h.images);
    return 0;
}
