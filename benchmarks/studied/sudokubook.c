/* Makes a book of minimal sudoku puzzles and grades them by how much guessing they take.
 * args: 950
 * quick: 40
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROW(i) ((i) / 9)
#define COL(i) ((i) % 9)
#define BOX(i) ((i) / 27 * 3 + (i) % 9 / 3)

typedef struct {
	char cell[81];
	int clues;
	long guesses;
} Puzzle;

// solver state: which digits are used where
static int rowUsed[9], colUsed[9], boxUsed[9];
static char board[81], answer[81];
static int found;
static long guesses;

static void toggle(int i, int d) {
	rowUsed[ROW(i)] ^= 1 << d;
	colUsed[COL(i)] ^= 1 << d;
	boxUsed[BOX(i)] ^= 1 << d;
}

static void search(int limit) {
	int best = -1, bestCount = 10, bestMask = 0;
	for (int i = 0; i < 81 && bestCount > 1; i++) {
		if (board[i]) continue;
		int mask = ~(rowUsed[ROW(i)] | colUsed[COL(i)] | boxUsed[BOX(i)]) & 0x3fe;
		int count = 0;
		for (int m = mask; m; m &= m - 1) count++;
		if (count < bestCount) {
			best = i;
			bestCount = count;
			bestMask = mask;
		}
	}
	if (best < 0) {
		if (found++ == 0) memcpy(answer, board, 81);
		return;
	}
	if (bestCount > 1) guesses++;
	for (int d = 1; d <= 9 && found < limit; d++) {
		if (!(bestMask >> d & 1)) continue;
		board[best] = d;
		toggle(best, d);
		search(limit);
		toggle(best, d);
		board[best] = 0;
	}
}

// counts solutions, but gives up at limit
static int solve(const char *cells, int limit) {
	for (int i = 0; i < 9; i++) rowUsed[i] = colUsed[i] = boxUsed[i] = 0;
	memcpy(board, cells, 81);
	for (int i = 0; i < 81; i++)
		if (board[i]) toggle(i, board[i]);
	found = 0;
	guesses = 0;
	search(limit);
	return found;
}

static void shuffled(int *a, int n) {
	for (int i = 0; i < n; i++) {
		int j = rand() % (i + 1);
		a[i] = i;
		a[i] = a[j];
		a[j] = i;
	}
}

static void makePuzzle(Puzzle *p) {
	int order[81];
	memset(p, 0, sizeof *p);

	// the three boxes on the diagonal don't see each other, so anything goes there
	for (int b = 0; b < 3; b++) {
		shuffled(order, 9);
		for (int k = 0; k < 9; k++) p->cell[b * 30 + k / 3 * 9 + k % 3] = order[k] + 1;
	}
	solve(p->cell, 1);
	memcpy(p->cell, answer, 81);

	// rub out every clue that isn't needed
	shuffled(order, 81);
	for (int k = 0; k < 81; k++) {
		char was = p->cell[order[k]];
		p->cell[order[k]] = 0;
		if (solve(p->cell, 2) != 1) {
			p->cell[order[k]] = was;
			p->clues++;
		}
	}
	solve(p->cell, 2);
	p->guesses = guesses;
}

static void show(const Puzzle *p) {
	for (int i = 0; i < 81; i++) {
		printf(" %c", p->cell[i] ? '0' + p->cell[i] : '.');
		if (COL(i) == 8) putchar('\n');
		else if (COL(i) % 3 == 2) printf(" |");
		if (i == 26 || i == 53) puts(" ------+-------+------");
	}
}

int main(int argc, char **argv) {
	static const char *levels[] = {"gentle", "medium", "tough", "nasty"};
	int n = argc > 1 ? atoi(argv[1]) : 50;
	Puzzle *book = n > 0 ? malloc(n * sizeof *book) : NULL;
	if (!book) {
		fprintf(stderr, "can't make a book of %d puzzles\n", n);
		return 1;
	}

	srand(81);
	for (int i = 0; i < n; i++) {
		makePuzzle(&book[i]);
		if ((i + 1) % 100 == 0) {
			printf("%d puzzles made...\n", i + 1);
			fflush(stdout);
		}
	}

	int perLevel[4] = {0}, hardest = 0, clues = 0;
	for (int i = 0; i < n; i++) {
		long g = book[i].guesses;
		perLevel[(g > 3) + (g > 20) + (g > 100)]++;
		clues += book[i].clues;
		if (g > book[hardest].guesses) hardest = i;
	}
	for (int l = 0; l < 4; l++) printf("%-7s %d\n", levels[l], perLevel[l]);
	printf("%.3f clues on average\n", (double)clues / n);
	printf("back cover: #%d, %d clues, %ld guesses\n", hardest + 1, book[hardest].clues, book[hardest].guesses);
	show(&book[hardest]);
	free(book);
	return 0;
}
