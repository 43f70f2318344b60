/* Cleans up a noisy test picture with Gaussian, median, bilateral and non-local means filters and compares them.
 * args: 720 540
 * quick: 128 96
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef unsigned char u8;

struct image {
	int w, h;
	u8 *pix;
};

struct filter {
	const char *name;
	float (*apply)(const struct image *, int x, int y, const struct filter *);
	int radius;
	float strength;
};

#define NOISE	18.0f
#define PATCH	2

static struct image *image_alloc(int w, int h)
{
	struct image *im = malloc(sizeof(*im));

	if (!im || !(im->pix = malloc((size_t)w * h))) {
		perror("image_alloc");
		exit(1);
	}
	im->w = w;
	im->h = h;
	return im;
}

static void image_free(struct image *im)
{
	free(im->pix);
	free(im);
}

static inline int clamp(int v, int lo, int hi)
{
	return v < lo ? lo : v > hi ? hi : v;
}

/* pixels outside the frame repeat the border */
static inline int get(const struct image *im, int x, int y)
{
	return im->pix[clamp(y, 0, im->h - 1) * im->w + clamp(x, 0, im->w - 1)];
}

static inline void put(struct image *im, int x, int y, float v)
{
	im->pix[y * im->w + x] = clamp((int)(v + 0.5f), 0, 255);
}

static float gaussian(const struct image *im, int x, int y, const struct filter *f)
{
	float sum = 0, norm = 0;
	int dx, dy;

	for (dy = -f->radius; dy <= f->radius; dy++)
		for (dx = -f->radius; dx <= f->radius; dx++) {
			float w = expf(-(dx * dx + dy * dy) / (2 * f->strength * f->strength));

			sum += w * get(im, x + dx, y + dy);
			norm += w;
		}
	return sum / norm;
}

static float median(const struct image *im, int x, int y, const struct filter *f)
{
	int hist[256] = { 0 };
	int side = 2 * f->radius + 1, left = side * side / 2;
	int dx, dy, v;

	for (dy = -f->radius; dy <= f->radius; dy++)
		for (dx = -f->radius; dx <= f->radius; dx++)
			hist[get(im, x + dx, y + dy)]++;
	for (v = 0; left >= hist[v]; v++)
		left -= hist[v];
	return v;
}

static float bilateral(const struct image *im, int x, int y, const struct filter *f)
{
	float sum = 0, norm = 0, ss = f->radius * 0.5f;
	int dx, dy, c = get(im, x, y);

	for (dy = -f->radius; dy <= f->radius; dy++)
		for (dx = -f->radius; dx <= f->radius; dx++) {
			int v = get(im, x + dx, y + dy);
			float w = expf(-(dx * dx + dy * dy) / (2 * ss * ss) -
				       (v - c) * (v - c) / (2 * f->strength * f->strength));

			sum += w * v;
			norm += w;
		}
	return sum / norm;
}

static float patch_distance(const struct image *im, int ax, int ay, int bx, int by)
{
	int i, j, ssd = 0;

	for (j = -PATCH; j <= PATCH; j++)
		for (i = -PATCH; i <= PATCH; i++) {
			int d = get(im, ax + i, ay + j) - get(im, bx + i, by + j);

			ssd += d * d;
		}
	return (float)ssd / ((2 * PATCH + 1) * (2 * PATCH + 1));
}

static float nlmeans(const struct image *im, int x, int y, const struct filter *f)
{
	float sum = 0, norm = 0;
	int u, v;

	for (v = y - f->radius; v <= y + f->radius; v++)
		for (u = x - f->radius; u <= x + f->radius; u++) {
			float d = patch_distance(im, x, y, u, v) - 2 * NOISE * NOISE;
			float w = d > 0 ? expf(-d / (f->strength * f->strength)) : 1;

			sum += w * get(im, u, v);
			norm += w;
		}
	return sum / norm;
}

static const struct filter filters[] = {
	{ "gaussian",	gaussian,	3, 1.1f },
	{ "median",	median,		2, 0 },
	{ "bilateral",	bilateral,	4, 40 },
	{ "nl-means",	nlmeans,	5, 13 },
	{ NULL, NULL, 0, 0 }
};

static void run_filter(struct image *dst, const struct image *src, const struct filter *f)
{
	int x, y;

	for (y = 0; y < src->h; y++)
		for (x = 0; x < src->w; x++)
			put(dst, x, y, f->apply(src, x, y, f));
}

static float noise(void)
{
	static unsigned int s = 2463534242u;
	float sum = 0;
	int i;

	for (i = 0; i < 3; i++) {
		s ^= s << 13;
		s ^= s >> 17;
		s ^= s << 5;
		sum += (s >> 8) / 16777216.0f;
	}
	return (sum - 1.5f) * 2 * NOISE;
}

static void report(const char *name, const struct image *im, const struct image *ref)
{
	unsigned int hash = 2166136261u;
	long long err = 0;
	int i, n = im->w * im->h;

	for (i = 0; i < n; i++) {
		int d = im->pix[i] - ref->pix[i];

		err += d * d;
		hash = (hash ^ im->pix[i]) * 16777619u;
	}
	printf("%-10s psnr %6.3f dB  fnv %08x\n", name,
	       err ? 10 * log10(255.0 * 255.0 * n / err) : 99.0, hash);
}

int main(int argc, char *argv[])
{
	struct image *clean, *noisy, *out;
	const struct filter *f;
	int w, h, x, y;

	if (argc != 3 || (w = atoi(argv[1])) < 1 || (h = atoi(argv[2])) < 1 || w > 8192 || h > 8192) {
		fprintf(stderr, "usage: denoise width height\n");
		return 1;
	}
	clean = image_alloc(w, h);
	noisy = image_alloc(w, h);
	out = image_alloc(w, h);

	for (y = 0; y < h; y++)
		for (x = 0; x < w; x++) {
			float r = hypotf(x - w * 0.6f, y - h * 0.45f);
			float v = 50 + 90.0f * x / w + ((x / 24 + y / 24) & 1) * 55;

			if (r < h * 0.3f)
				v = 128 + 80 * cosf(r * 0.35f);
			put(clean, x, y, v);
			put(noisy, x, y, v + noise());
		}

	report("input", noisy, clean);
	for (f = filters; f->name; f++) {
		run_filter(out, noisy, f);
		report(f->name, out, clean);
	}

	image_free(out);
	image_free(noisy);
	image_free(clean);
	return 0;
}
