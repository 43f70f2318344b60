/* Compares voting rules on simulated electorates by Condorcet efficiency and voter regret.
 * args: 9800 1001 7
 * quick: 400 1001 7
 * expect: parallel
 */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_CANDIDATES 12

struct election {
    int voters, candidates;
    double **utility;   /* [voter][candidate] */
    int **ranking;      /* [voter][place], favourite first */
};

struct rule {
    const char *name;
    int (*winner)(const struct election *);
    int condorcet_wins;
    double regret;
};

static double next_unit(uint64_t *state)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return ((*state >> 11) + 0.5) / 9007199254740992.0;
}

static void place_in_issue_space(uint64_t *state, double *x, double *y)
{
    double radius = sqrt(-2 * log(next_unit(state)));
    double angle = 2 * M_PI * next_unit(state);
    *x = radius * cos(angle) + (next_unit(state) < 0.5 ? -0.8 : 0.8);
    *y = 0.6 * radius * sin(angle);
}

static void *allocate(size_t bytes)
{
    void *block = malloc(bytes);
    if (block == NULL) {
        fputs("Not enough memory.\n", stderr);
        exit(EXIT_FAILURE);
    }
    return block;
}

/* Any election can be replayed from its number alone. */
static void draw_election(struct election *e, int number)
{
    uint64_t state = (number + 1) * 0x9E3779B97F4A7C15ULL;
    double cx[MAX_CANDIDATES], cy[MAX_CANDIDATES];

    for (int c = 0; c < e->candidates; c++)
        place_in_issue_space(&state, &cx[c], &cy[c]);
    for (int v = 0; v < e->voters; v++) {
        double x, y, *u = e->utility[v];
        place_in_issue_space(&state, &x, &y);
        for (int c = 0; c < e->candidates; c++) {
            u[c] = -sqrt((x - cx[c]) * (x - cx[c]) + (y - cy[c]) * (y - cy[c]));
            int place = c;
            for (; place > 0 && u[e->ranking[v][place - 1]] < u[c]; place--)
                e->ranking[v][place] = e->ranking[v][place - 1];
            e->ranking[v][place] = c;
        }
    }
}

static int leader(const double *tally, int n)
{
    int best = 0;
    for (int c = 1; c < n; c++)
        if (tally[c] > tally[best])
            best = c;
    return best;
}

static int plurality(const struct election *e)
{
    double tally[MAX_CANDIDATES] = {0};
    for (int v = 0; v < e->voters; v++)
        tally[e->ranking[v][0]]++;
    return leader(tally, e->candidates);
}

static int borda(const struct election *e)
{
    double tally[MAX_CANDIDATES] = {0};
    for (int v = 0; v < e->voters; v++)
        for (int place = 0; place < e->candidates; place++)
            tally[e->ranking[v][place]] += e->candidates - 1 - place;
    return leader(tally, e->candidates);
}

static int instant_runoff(const struct election *e)
{
    bool out[MAX_CANDIDATES] = {false};
    for (;;) {
        double tally[MAX_CANDIDATES] = {0};
        for (int v = 0; v < e->voters; v++) {
            const int *choice = e->ranking[v];
            while (out[*choice])
                choice++;
            tally[*choice]++;
        }
        int first = leader(tally, e->candidates), last = first;
        if (2 * tally[first] > e->voters)
            return first;
        for (int c = 0; c < e->candidates; c++)
            if (!out[c] && tally[c] <= tally[last])
                last = c;
        out[last] = true;
    }
}

/* The candidate who beats every other head to head, or -1. */
static int condorcet_winner(const struct election *e)
{
    for (int a = 0; a < e->candidates; a++) {
        bool unbeaten = true;
        for (int b = 0; b < e->candidates && unbeaten; b++) {
            int prefer = 0;
            for (int v = 0; v < e->voters; v++)
                prefer += e->utility[v][a] >= e->utility[v][b];
            unbeaten = 2 * prefer > e->voters;
        }
        if (unbeaten)
            return a;
    }
    return -1;
}

int main(int argc, char **argv)
{
    struct rule rules[] = {
        {"plurality", plurality, 0, 0}, {"Borda", borda, 0, 0}, {"instant runoff", instant_runoff, 0, 0},
    };
    const int rule_count = sizeof rules / sizeof rules[0];
    struct election e;
    int trials, cycles = 0;

    if (argc != 4 || (trials = atoi(argv[1])) < 1 || (e.voters = atoi(argv[2])) < 1
        || (e.candidates = atoi(argv[3])) < 2 || e.candidates > MAX_CANDIDATES) {
        fputs("Usage: elections TRIALS VOTERS CANDIDATES\n", stderr);
        return EXIT_FAILURE;
    }
    e.utility = allocate(e.voters * sizeof *e.utility);
    e.ranking = allocate(e.voters * sizeof *e.ranking);
    for (int v = 0; v < e.voters; v++) {
        e.utility[v] = allocate(e.candidates * sizeof(double));
        e.ranking[v] = allocate(e.candidates * sizeof(int));
    }

    for (int trial = 0; trial < trials; trial++) {
        double welfare[MAX_CANDIDATES] = {0};
        draw_election(&e, trial);
        for (int v = 0; v < e.voters; v++)
            for (int c = 0; c < e.candidates; c++)
                welfare[c] += e.utility[v][c];
        int ideal = leader(welfare, e.candidates), champion = condorcet_winner(&e);
        if (champion < 0)
            cycles++;
        for (int r = 0; r < rule_count; r++) {
            int elected = rules[r].winner(&e);
            rules[r].condorcet_wins += elected == champion;
            rules[r].regret += (welfare[ideal] - welfare[elected]) / e.voters;
        }
    }

    printf("%d elections, %d without a Condorcet winner\n", trials, cycles);
    for (int r = 0; r < rule_count; r++)
        printf("%-15s elects that winner %6d times, mean regret %.6f\n", rules[r].name,
               rules[r].condorcet_wins, rules[r].regret / trials);
    for (int v = 0; v < e.voters; v++) {
        free(e.utility[v]);
        free(e.ranking[v]);
    }
    free(e.utility);
    free(e.ranking);
    return EXIT_SUCCESS;
}
