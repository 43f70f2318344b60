/* Factors a batch of integers by trial division and Pollard's rho and reports smoothness statistics.
 * args: 85000 60
 * quick: 3500 60
 * expect: parallel
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef uint64_t u64;

#define TRIAL_LIMIT 2000
#define MAXFAC 64

static unsigned primes[TRIAL_LIMIT];
static int nprimes;
static u64 rho_steps, rho_restarts;

/* Montgomery arithmetic modulo an odd n < 2^63. */
typedef struct { u64 n, ninv, one; } mont;

static u64 mulhi(u64 a, u64 b)
{
    u64 al = (uint32_t)a, ah = a >> 32, bl = (uint32_t)b, bh = b >> 32;
    u64 t = ah * bl + (al * bl >> 32);
    u64 u = al * bh + (uint32_t)t;
    return ah * bh + (t >> 32) + (u >> 32);
}

static void mont_init(mont *m, u64 n)
{
    u64 x = n;
    for (int i = 0; i < 5; i++)
        x *= 2 - n * x;
    m->n = n;
    m->ninv = x;
    m->one = (0 - n) % n;
}

static u64 mul(const mont *m, u64 a, u64 b)
{
    u64 hi = mulhi(a, b), t = mulhi(a * b * m->ninv, m->n);
    return hi < t ? hi - t + m->n : hi - t;
}

static u64 add(const mont *m, u64 a, u64 b)
{
    return a + b >= m->n ? a + b - m->n : a + b;
}

static u64 gcd(u64 a, u64 b)
{
    while (b) {
        u64 t = a % b;
        a = b;
        b = t;
    }
    return a;
}

/* The first twelve primes as bases decide every 64-bit number. */
static int is_prime(u64 n)
{
    mont m;
    u64 d = n - 1;
    int s = 0;

    if (n < (u64)TRIAL_LIMIT * TRIAL_LIMIT)
        return 1; /* small factors are already gone */
    mont_init(&m, n);
    for (; d % 2 == 0; d /= 2)
        s++;
    for (int i = 0; i < 12; i++) {
        u64 b = 0, x = m.one;
        int r;
        for (unsigned k = 0; k < primes[i]; k++)
            b = add(&m, b, m.one);
        for (u64 e = d; e; e >>= 1) {
            if (e & 1)
                x = mul(&m, x, b);
            b = mul(&m, b, b);
        }
        if (x == m.one)
            continue;
        for (r = 0; r < s && x != n - m.one; r++)
            x = mul(&m, x, x);
        if (r == s)
            return 0;
    }
    return 1;
}

static u64 rho(u64 n)
{
    mont m;
    mont_init(&m, n);
    for (u64 c = 1;; c++) {
        u64 x = 2, y = 2, g = 1;
        int batch = c < 3 ? 96 : 1;
        while (g == 1) {
            u64 q = m.one;
            for (int i = 0; i < batch; i++) {
                x = add(&m, mul(&m, x, x), c);
                y = add(&m, mul(&m, y, y), c);
                y = add(&m, mul(&m, y, y), c);
                q = mul(&m, q, x > y ? x - y : y - x);
            }
            rho_steps += batch;
            g = gcd(q, n);
        }
        if (g != n)
            return g;
        rho_restarts++;
    }
}

static void split(u64 n, u64 *f, int *nf)
{
    if (n == 1)
        return;
    if (is_prime(n)) {
        f[(*nf)++] = n;
        return;
    }
    u64 d = rho(n);
    split(d, f, nf);
    split(n / d, f, nf);
}

static int cmp_u64(const void *a, const void *b)
{
    u64 x = *(const u64 *)a, y = *(const u64 *)b;
    return (x > y) - (x < y);
}

static int factor(u64 n, u64 *f)
{
    int nf = 0;
    for (int i = 0; i < nprimes; i++)
        for (; n % primes[i] == 0; n /= primes[i])
            f[nf++] = primes[i];
    split(n, f, &nf);
    qsort(f, nf, sizeof *f, cmp_u64);
    return nf;
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 1000;
    int bits = argc > 2 ? atoi(argv[2]) : 60;
    long by_size[64] = {0}, squarefree = 0, mertens = 0;
    u64 f[MAXFAC], seed = 88172645463325252u, check = 0;
    double mean_share = 0;

    if (count < 1 || bits < 16 || bits > 62) {
        fprintf(stderr, "usage: cofactor count bits(16..62)\n");
        return 2;
    }
    for (unsigned p = 2; p < TRIAL_LIMIT; p++) {
        int i = 0;
        while (i < nprimes && p % primes[i])
            i++;
        if (i == nprimes)
            primes[nprimes++] = p;
    }
    u64 *batch = malloc(count * sizeof *batch);
    if (!batch)
        return 1;
    for (int i = 0; i < count; i++) {
        seed ^= seed << 13;
        seed ^= seed >> 7;
        seed ^= seed << 17;
        batch[i] = seed >> (64 - bits) | (u64)1 << (bits - 1) | 1;
    }

    for (int i = 0; i < count; i++) {
        int nf = factor(batch[i], f), repeated = 0;
        for (int k = 0; k < nf; k++) {
            check = check * 1000003 + f[k];
            if (k && f[k] == f[k - 1])
                repeated = 1;
        }
        if (!repeated) {
            squarefree++;
            mertens += nf % 2 ? -1 : 1;
        }
        double top = log2((double)f[nf - 1]);
        by_size[(int)top]++;
        mean_share += top / log2((double)batch[i]);
        if (nf == 2 && f[1] / f[0] < 2)
            printf("balanced: %" PRIu64 " = %" PRIu64 " * %" PRIu64 "\n", batch[i], f[0], f[1]);
    }

    long below = 0;
    for (int b = 0; b < bits; b++) {
        below += by_size[b];
        if (b % 4 == 3)
            printf("2^%d-smooth: %ld\n", b + 1, below);
    }
    printf("squarefree %ld, sum of mu %ld, mean share of largest factor %.5f\n",
           squarefree, mertens, mean_share / count);
    printf("rho steps %" PRIu64 ", restarts %" PRIu64 ", check %016" PRIx64 "\n",
           rho_steps, rho_restarts, check);
    free(batch);
    return 0;
}
