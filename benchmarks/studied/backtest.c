/* Back-tests three trading strategies over a grid of look-back windows and stop losses.
 * args: 60000 22
 * quick: 16000 8
 * expect: parallel
 */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(a) (sizeof(a) / sizeof((a)[0]))

static const double FEE = 0.0002;
static const double BARS_PER_YEAR = 252.0 * 24;

typedef struct { double high, low, close; } Bar;
typedef struct { Bar *bars; int count; } Series;
typedef enum { MA_CROSS, MEAN_REVERT, MOMENTUM, STRATEGY_COUNT } Strategy;
typedef struct { Strategy strategy; int fast, slow; double stop; } Params;
typedef struct { int opened, closed; double pnl; } Trade;
typedef struct { Trade *data; size_t size, capacity; } TradeLog;

typedef struct {
    Params params;
    int id;
    double sharpe, totalReturn, maxDrawdown, winRate;
    size_t trades;
} Result;

typedef struct { Result *data; size_t size, capacity; } ResultList;

static const char *const strategyNames[] = { "ma-cross", "mean-revert", "momentum" };

static void *resize(void *block, size_t bytes) {
    block = realloc(block, bytes);
    if (block == NULL) {
        fprintf(stderr, "cannot allocate %zu bytes\n", bytes);
        exit(EXIT_FAILURE);
    }
    return block;
}

#define PUSH(vec, item) do { \
    if ((vec).size == (vec).capacity) { \
        (vec).capacity = (vec).capacity * 2 + 16; \
        (vec).data = resize((vec).data, (vec).capacity * sizeof *(vec).data); \
    } \
    (vec).data[(vec).size++] = (item); \
} while (0)

static double nextUniform(uint64_t *s) {
    *s ^= *s >> 12; *s ^= *s << 25; *s ^= *s >> 27;
    return (((*s * 0x2545F4914F6CDD1DULL) >> 12) + 0.5) / 4503599627370496.0;
}

// Hourly bars with clustered volatility and a slowly wandering drift.
static Series simulateMarket(int count) {
    Series s = { resize(NULL, count * sizeof(Bar)), count };
    uint64_t rng = 20080915;
    double price = 100, variance = 4e-6, drift = 0;
    for (int t = 0; t < count; t++) {
        double radius = sqrt(-2 * log(nextUniform(&rng)));
        double shock = sqrt(variance) * radius * cos(6.283185307179586 * nextUniform(&rng));
        double open = price;
        drift = 0.995 * drift + 3e-5 * (nextUniform(&rng) - 0.5);
        variance = 1e-7 + 0.07 * shock * shock + 0.905 * variance;
        price *= exp(drift + shock);
        s.bars[t].close = price;
        s.bars[t].high = fmax(open, price) * (1 + 0.001 * nextUniform(&rng));
        s.bars[t].low = fmin(open, price) * (1 - 0.001 * nextUniform(&rng));
    }
    return s;
}

static double *movingAverage(const Series *s, int window) {
    double *out = resize(NULL, s->count * sizeof *out);
    double sum = 0;
    for (int t = 0; t < s->count; t++) {
        sum += s->bars[t].close;
        if (t >= window) sum -= s->bars[t - window].close;
        out[t] = sum / (t < window ? t + 1 : window);
    }
    return out;
}

static int desiredSide(const Series *s, const Params *p, const double *fast,
                       const double *slow, int t, int current) {
    double gap = fast[t] / slow[t] - 1;
    switch (p->strategy) {
    case MA_CROSS:
        return gap > 0 ? 1 : -1;
    case MEAN_REVERT:
        if (fabs(gap) > 0.001 * sqrt(p->slow)) return gap > 0 ? -1 : 1;
        return current * gap < 0 ? current : 0;
    default: {
        bool upShort = s->bars[t].close > s->bars[t - p->fast].close;
        bool upLong = s->bars[t].close > s->bars[t - p->slow].close;
        return upShort != upLong ? current : upLong ? 1 : -1;
    }
    }
}

static Result runBacktest(const Series *s, Params p) {
    double *fast = movingAverage(s, p.fast), *slow = movingAverage(s, p.slow);
    TradeLog tradeLog = { 0 };
    Result r = { .params = p };
    double equity = 1, peak = 1, entry = 0, sum = 0, sumSq = 0;
    int side = 0, stoppedSide = 0, opened = 0;

    for (int t = p.slow; t < s->count; t++) {
        const Bar *bar = &s->bars[t];
        double stopPrice = entry * (1 - side * p.stop);
        bool stopped = (side > 0 && bar->low <= stopPrice) || (side < 0 && bar->high >= stopPrice);
        double mark = stopped ? stopPrice : bar->close;
        double ret = side * (mark / bar[-1].close - 1);

        // After a stop, stay out until the signal changes.
        int want = desiredSide(s, &p, fast, slow, t, side);
        if (stopped) stoppedSide = side;
        if (want == stoppedSide) want = 0;
        else stoppedSide = 0;

        if (want != side) {
            if (side != 0) {
                Trade trade = { opened, t, side * (mark / entry - 1) - 2 * FEE };
                PUSH(tradeLog, trade);
            }
            ret -= FEE * abs(want - side);
            side = want;
            entry = bar->close;
            opened = t;
        }
        equity *= 1 + ret;
        if (equity > peak) peak = equity;
        r.maxDrawdown = fmax(r.maxDrawdown, 1 - equity / peak);
        sum += ret;
        sumSq += ret * ret;
    }

    int n = s->count - p.slow;
    double variance = sumSq / n - (sum / n) * (sum / n);
    size_t wins = 0;
    for (size_t i = 0; i < tradeLog.size; i++) wins += tradeLog.data[i].pnl > 0;
    r.sharpe = variance > 0 ? sum / n * sqrt(BARS_PER_YEAR / variance) : 0;
    r.totalReturn = equity - 1;
    r.trades = tradeLog.size;
    r.winRate = r.trades ? (double)wins / r.trades : 0;

    free(tradeLog.data);
    free(fast);
    free(slow);
    return r;
}

static int bySharpe(const void *a, const void *b) {
    const Result *x = a, *y = b;
    if (x->sharpe != y->sharpe) return x->sharpe < y->sharpe ? 1 : -1;
    return x->id - y->id;
}

int main(int argc, char **argv) {
    static const double stops[] = { 0.01, 0.025, 0.06 };
    int barCount = argc > 1 ? atoi(argv[1]) : 16000;
    int steps = argc > 2 ? atoi(argv[2]) : 8;
    if (steps < 1 || steps > 500 || barCount < 100 + 12 * steps) {
        fprintf(stderr, "usage: backtest [bars] [grid steps]\n");
        return EXIT_FAILURE;
    }

    Series market = simulateMarket(barCount);
    ResultList results = { 0 };
    printf("%d bars, last close %.4f\n", barCount, market.bars[barCount - 1].close);

    for (Strategy st = 0; st < STRATEGY_COUNT; st++) {
        int tested = 0, profitable = 0;
        for (int fast = 3; fast <= 3 * steps; fast += 3) {
            for (int slow = 24; slow <= 12 + 12 * steps; slow += 12) {
                if (slow < 2 * fast) continue;
                for (size_t k = 0; k < COUNT(stops); k++) {
                    Result r = runBacktest(&market, (Params){ st, fast, slow, stops[k] });
                    r.id = (int)results.size;
                    PUSH(results, r);
                    tested++;
                    if (r.totalReturn > 0) profitable++;
                }
            }
        }
        printf("%-12s %d of %d settings made money\n", strategyNames[st], profitable, tested);
    }

    qsort(results.data, results.size, sizeof(Result), bySharpe);
    puts("strategy     fast slow  stop  sharpe   return  max dd  trades   won");
    for (size_t i = 0; i < results.size && i < 15; i++) {
        const Result *r = &results.data[i];
        printf("%-12s %4d %4d %5.3f %7.4f %7.1f%% %6.1f%% %7zu %4.1f%%\n",
               strategyNames[r->params.strategy], r->params.fast, r->params.slow, r->params.stop,
               r->sharpe, 100 * r->totalReturn, 100 * r->maxDrawdown, r->trades, 100 * r->winRate);
    }
    printf("median sharpe %.4f\n", results.data[results.size / 2].sharpe);

    free(results.data);
    free(market.bars);
    return EXIT_SUCCESS;
}
