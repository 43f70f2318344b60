/* Bit and frame error rates of a K=7 rate-1/2 convolutional code with soft Viterbi decoding over a block-fading Rician channel.
 * args: 1000 1024 6.0
 * quick: 30 1024 6.0
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <math.h>

#define K        7
#define NSTATE   64
#define POLYA    0171
#define POLYB    0133
#define MAXBITS  4096
#define MAXSTEP  (MAXBITS + K - 1)
#define NFADE    16		/* independent fades per frame */
#define NPOINTS  13
#define TWOPI    6.283185307179586

int nbits, nstep;
double rice;
unsigned long seed;

unsigned char outsym[2 * NSTATE];
unsigned char data[MAXSTEP], decoded[MAXSTEP];
unsigned char coded[2 * MAXSTEP];
unsigned char from[MAXSTEP][NSTATE];
float soft[2 * MAXSTEP];
long rawerrs;

double uniform(void)
{
	seed ^= (seed << 13) & 0xffffffffUL;
	seed ^= seed >> 17;
	seed ^= (seed << 5) & 0xffffffffUL;
	return (seed + 0.5) / 4294967296.0;
}

double gauss(void)
{
	double r = sqrt(-2.0 * log(uniform()));
	return r * cos(TWOPI * uniform());
}

int parity(int x)
{
	int p = 0;
	for (; x; x >>= 1)
		p ^= x & 1;
	return p;
}

void encode(void)
{
	int i, reg = 0;

	for (i = 0; i < nstep; i++) {
		data[i] = i < nbits && uniform() < 0.5;
		reg = ((reg << 1) | data[i]) & (2 * NSTATE - 1);
		coded[2 * i] = outsym[reg] >> 1;
		coded[2 * i + 1] = outsym[reg] & 1;
	}
}

/* BPSK, perfectly known gains; the interleaver deals symbols round the fades */
void channel(double sigma)
{
	double gain[NFADE], los, scat, re, im, g, y;
	int i;

	los = sqrt(rice / (rice + 1));
	scat = sqrt(0.5 / (rice + 1));
	for (i = 0; i < NFADE; i++) {
		re = los + scat * gauss();
		im = scat * gauss();
		gain[i] = sqrt(re * re + im * im);
	}
	for (i = 0; i < 2 * nstep; i++) {
		g = gain[i % NFADE];
		y = (coded[i] ? g : -g) + sigma * gauss();
		if ((y > 0) != coded[i])
			rawerrs++;
		soft[i] = (float) (g * y);
	}
}

void viterbi(void)
{
	static float m1[NSTATE], m2[NSTATE];
	float *old = m1, *cur = m2, *tmp, bm[4], a, b;
	int t, s;

	for (s = 0; s < NSTATE; s++)
		old[s] = s ? -1e9f : 0.0f;
	for (t = 0; t < nstep; t++) {
		bm[3] = soft[2 * t] + soft[2 * t + 1];
		bm[2] = soft[2 * t] - soft[2 * t + 1];
		bm[1] = -bm[2];
		bm[0] = -bm[3];
		for (s = 0; s < NSTATE; s++) {
			a = old[s >> 1] + bm[outsym[s]];
			b = old[(s + NSTATE) >> 1] + bm[outsym[s + NSTATE]];
			from[t][s] = b > a;
			cur[s] = b > a ? b : a;
		}
		tmp = old; old = cur; cur = tmp;
	}
	s = 0;			/* the tail flushed the encoder */
	for (t = nstep - 1; t >= 0; t--) {
		decoded[t] = s & 1;
		s = (s + from[t][s] * NSTATE) >> 1;
	}
}

int main(int argc, char **argv)
{
	int frames, p, f, i, e;
	long biterrs, frameerrs;
	double ebn0, sigma;

	if (argc != 4) {
		fprintf(stderr, "usage: ber frames bits rice_dB\n");
		return 1;
	}
	frames = atoi(argv[1]);
	nbits = atoi(argv[2]);
	rice = pow(10.0, atof(argv[3]) / 10);
	if (frames < 1 || nbits < 1 || nbits > MAXBITS) {
		fprintf(stderr, "ber: need frames > 0 and 1..%d bits\n", MAXBITS);
		return 1;
	}
	nstep = nbits + K - 1;
	for (i = 0; i < 2 * NSTATE; i++)
		outsym[i] = parity(i & POLYA) << 1 | parity(i & POLYB);

	printf("Eb/N0    raw BER  coded BER     FER\n");
	for (p = 0; p < NPOINTS; p++) {
		ebn0 = 0.5 * p;
		sigma = sqrt(nstep / (nbits * pow(10.0, ebn0 / 10)));
		seed = 88675123UL + 7919UL * p;
		biterrs = frameerrs = rawerrs = 0;
		for (f = 0; f < frames; f++) {
			encode();
			channel(sigma);
			viterbi();
			for (e = i = 0; i < nbits; i++)
				e += decoded[i] != data[i];
			biterrs += e;
			if (e)
				frameerrs++;
		}
		printf("%5.1f  %.3e  %.3e  %.4f\n", ebn0,
		       rawerrs / (2.0 * nstep * frames),
		       biterrs / ((double) nbits * frames),
		       (double) frameerrs / frames);
		fflush(stdout);
	}
	return 0;
}
