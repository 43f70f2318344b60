/* Finds the best first guess in a five-letter word game by playing out every secret after each candidate.
 * args: 1500 450
 * quick: 600 110
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEN 5
#define PATTERNS 243
#define SOLVED (PATTERNS - 1)
#define MAXWORDS 8000
#define TOP 10

char words[MAXWORDS][LEN + 1];
int nwords;
unsigned char *table; // table[guess * nwords + secret]

typedef struct {
    int word;
    int total;   // guesses summed over all secrets
    int longest; // guesses in the worst game
} result;

result podium[TOP];
int npodium;

unsigned roll(unsigned n) {
    static unsigned s = 5150;
    s = s * 1103515245u + 12345u;
    return (s >> 16) % n;
}

// no dictionary to hand, so make up words that look about right
void invent_words(int n) {
    const char *shapes[] = {"cvcvc", "ccvcv", "cvccv", "cvvcc", "ccvcc", "vccvc"};
    const char *vowels = "aaaeeeeiioouy";
    const char *others = "bccddfghhklllmnnnpprrrrsssstttvw";

    while (nwords < n) {
        const char *shape = shapes[roll(6)];
        char *w = words[nwords];
        for (int i = 0; i < LEN; i++) {
            const char *from = shape[i] == 'v' ? vowels : others;
            w[i] = from[roll(strlen(from))];
        }
        int j = 0;
        while (strcmp(words[j], w) != 0) j++;
        if (j == nwords) nwords++;
    }
}

// one base-3 digit per letter: 0 grey, 1 yellow, 2 green
int colours(const char *guess, const char *secret) {
    char spare[26] = {0};
    int code = 0;
    for (int i = 0; i < LEN; i++)
        if (guess[i] != secret[i]) spare[secret[i] - 'a']++;
    for (int i = 0; i < LEN; i++) {
        code *= 3;
        if (guess[i] == secret[i]) {
            code += 2;
        } else if (spare[guess[i] - 'a']) {
            spare[guess[i] - 'a']--;
            code += 1;
        }
    }
    return code;
}

// the guess that leaves the fewest words on average
int greedy_guess(const int *left, int n) {
    static int bucket[PATTERNS];
    int best = left[0], best_score = n * n + 1;
    if (n <= 2) return best;

    for (int g = 0; g < nwords; g++) {
        const unsigned char *row = table + g * nwords;
        int score = 0;
        memset(bucket, 0, sizeof bucket);
        for (int i = 0; i < n; i++) score += 2 * bucket[row[left[i]]]++ + 1;
        score -= bucket[SOLVED]; // it might just be right
        if (score < best_score) {
            best_score = score;
            best = g;
            if (score < n) break;
        }
    }
    return best;
}

void play(int guess, const int *left, int n, int turn, result *r) {
    const unsigned char *row = table + guess * nwords;
    int start[PATTERNS + 1] = {0}, fill[PATTERNS];
    int *sorted = malloc(n * sizeof(int));
    if (!sorted) exit(1);

    for (int i = 0; i < n; i++) start[row[left[i]] + 1]++;
    for (int p = 0; p < PATTERNS; p++) start[p + 1] += start[p];
    memcpy(fill, start, sizeof fill);
    for (int i = 0; i < n; i++) sorted[fill[row[left[i]]]++] = left[i];

    for (int p = 0; p < PATTERNS; p++) {
        int size = start[p + 1] - start[p];
        if (size == 0) continue;
        if (p == SOLVED) {
            r->total += turn;
            if (turn > r->longest) r->longest = turn;
        } else {
            int *group = sorted + start[p];
            play(greedy_guess(group, size), group, size, turn + 1, r);
        }
    }
    free(sorted);
}

// returns the place taken, or TOP if it missed out
int rank(result r) {
    int at = npodium;
    while (at > 0 && r.total < podium[at - 1].total) at--;
    if (at == TOP) return TOP;
    if (npodium < TOP) npodium++;
    memmove(podium + at + 1, podium + at, (npodium - 1 - at) * sizeof r);
    podium[at] = r;
    return at;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 1000;
    int tries = argc > 2 ? atoi(argv[2]) : n;
    if (n < 1 || n > MAXWORDS || tries < 1 || tries > n) {
        printf("usage: opener <words, up to %d> <openers to try>\n", MAXWORDS);
        return 1;
    }
    invent_words(n);

    table = malloc(n * n);
    int *all = malloc(n * sizeof(int));
    if (!table || !all) return 1;
    for (int g = 0; g < n; g++) {
        all[g] = g;
        for (int s = 0; s < n; s++) table[g * n + s] = colours(words[g], words[s]);
    }

    for (int g = 0; g < tries; g++) {
        result r = {g, 0, 0};
        play(g, all, n, 1, &r);
        if (rank(r) == 0) printf("new best: %s %.4f\n", words[g], (double)r.total / n);
    }

    puts("");
    for (int i = 0; i < npodium; i++)
        printf("%2d. %s  %.4f guesses, %d at worst\n", i + 1, words[podium[i].word],
               (double)podium[i].total / n, podium[i].longest);
    free(all);
    free(table);
    return 0;
}
