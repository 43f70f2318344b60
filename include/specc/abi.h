/* The contract between generated code and the runtime.
 *
 * The compiler turns each block into a function over a *frame*, a byte array
 * that holds the locals the block uses, and puts a *hook* before the original
 * statement. This header is C89 with GNU extensions and includes nothing, since
 * it is read together with the program's own expanded headers. */
#ifndef SPECC_ABI_H
#define SPECC_ABI_H

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(performance-enum-size): C89 cannot choose an enum's size. */

/* Runs up to `count` iterations of a loop, and `count` is not 0. For a sequence
 * it runs the stage of that number, and returns the number of the next. */
typedef int specc_task(char *frame, unsigned long count);

/* How a task left its block. Larger values name a `return` or a `goto`. */
enum { SPECC_UNFINISHED = 0, SPECC_FINISHED = 1, SPECC_FIRST_JUMP = 2 };

/* ---- Used by hooks ------------------------------------------------------ */

/* Runs a block, or a first part of a loop. `trips` is a guess, or 0. The ABI
 * version is in the name, so that stale code fails to link. */
__attribute__((__nomerge__, __nothrow__)) int specc_enter_v1(unsigned block, char *frame,
                                                             long trips);

/* One for each block: how much of it may run before the runtime looks again. */
extern long specc_countdown[];

#define SPECC_DUE(block, trips) __builtin_expect((specc_countdown[block] -= (trips)) < 0, 0)
/* Innermost loops cannot afford a store, so they only compare. */
#define SPECC_LONG(block, trips) __builtin_expect((trips) > specc_countdown[block], 0)
#define SPECC_TRIPS(low, high, bits, slack, step)                                                  \
  ((long)((((unsigned long)(high) - (unsigned long)(low)) & -1UL >> (64 - (bits))) + (slack)) /    \
   (step))

#define SPECC_FRAME(name, size, alignment) char name[size] __attribute__((__aligned__(alignment)))
#define SPECC_AT(frame, offset, like) (*(__typeof__(like) *)((frame) + (offset)))
/* Copies through a temporary, so that the variable's address is not taken. */
#define SPECC_PUT(frame, offset, value)                                                            \
  do {                                                                                             \
    __auto_type specc_value = (value);                                                             \
    __builtin_memcpy((frame) + (offset), &specc_value, sizeof specc_value);                        \
  } while (0)
/* These take types, and read no variable. */
#define SPECC_POINTEE(pointer) __typeof__(*(pointer)0)
#define SPECC_ELEMENT(array) __typeof__(**(array *)0)
#define SPECC_LENGTH(array)                                                                        \
  (sizeof(SPECC_ELEMENT(array)) ? sizeof(array) / sizeof(SPECC_ELEMENT(array)) : 0)
/* Follows the name of a static variable inside a loop. The compiler makes one
 * variable of those that have one number. */
#define SPECC_SAME(number) [[clang::annotate("specc static " #number)]]

/* The master is running iterations while slaves run later ones. It must stop
 * them before it does what no task could. */
extern char specc_speculating;
__attribute__((__nothrow__)) void specc_interrupt(void);
/* These stop them only if they must: before the master closes or moves a
 * stream or writes to a descriptor, and around its call of another library. */
__attribute__((__nothrow__)) void specc_watch_stream(void *stream);
__attribute__((__nothrow__)) void specc_watch_descriptor(int descriptor);
__attribute__((__nothrow__)) void specc_enter_library(void);
__attribute__((__nothrow__)) void specc_leave_library(void);

/* ---- What pragmas become ------------------------------------------------ */

/* Only the compiler sees these. The masks have a bit for each variable. */
__attribute__((__nomerge__, __nothrow__)) void specc_mark_task(unsigned long in, unsigned long out);
__attribute__((__nomerge__, __nothrow__)) void specc_mark_end(void);
__attribute__((__nomerge__, __nothrow__)) void specc_mark_cut(void);
__attribute__((__nomerge__, __nothrow__)) void specc_mark_hint(void);
__attribute__((__nomerge__, __nothrow__)) void specc_mark_sequential(void);
__attribute__((__nomerge__, __nothrow__)) void specc_mark_guess(void);
__attribute__((__nomerge__, __nothrow__)) int specc_mark_guessing(void);

/* Called between the iterations of a loop that refines `value`. Returns 1 if it
 * has copied that to `early`, and later blocks have started from it. */
__attribute__((__nothrow__)) int specc_refine(const void *value, void *early, unsigned long size);

/* ---- Used by tasks ------------------------------------------------------ */

/* Marks the exit that a task takes when its count runs out, and keeps the
 * optimizer from merging it with the loop's own. The compiler removes it. */
__attribute__((__nomerge__, __nothrow__)) void specc_pause(void);

#define SPECC_ITERATION                                                                            \
  if (specc_count-- == 0) {                                                                        \
    specc_pause();                                                                                 \
    specc_exit = SPECC_UNFINISHED;                                                                 \
    break;                                                                                         \
  }

/* ---- Called by tracked code, on slaves ---------------------------------- */

/* Every byte has a shadow byte, at the low bits of its address in the GS
 * segment. An access whose bit is set in all its bytes needs no call. */
enum { SPECC_SHADOW_BITS = 44 };
enum { SPECC_MAY_READ = 1, SPECC_MAY_WRITE = 2, SPECC_MAY_ADD_4 = 4, SPECC_MAY_ADD_8 = 8 };

/* The first shadow byte of an aligned word also speaks for the whole word, so one
 * byte's test is enough. A read of 4 needs any bit of its mask, the others all. */
enum {
  SPECC_MAY_READ_4 = 0xe0,
  SPECC_MAY_WRITE_4 = 0x40,
  SPECC_MAY_READ_8 = 0x80,
  SPECC_MAY_WRITE_8 = 0xe0
};

/* `site` indexes specc_program.sites. */
#define SPECC_COLD __attribute__((__preserve_most__))
SPECC_COLD void specc_read(void *address, unsigned long size, unsigned site);
SPECC_COLD void specc_write(void *address, unsigned long size, unsigned site);
/* The bytes are integers that the task only adds to. */
SPECC_COLD void specc_add_4(void *address, unsigned long size, unsigned site);
SPECC_COLD void specc_add_8(void *address, unsigned long size, unsigned site);

/* Addresses for which an access of one kind needs no call. A range is tested
 * against one of these, which the tracker sets to as much as it can around the
 * last range that was not inside. Kind k has the shadow bit 1 << k. */
struct specc_permit {
  unsigned long begin, size;
};
enum { SPECC_PERMITS = 256 };
extern struct specc_permit specc_permits[4][SPECC_PERMITS];
SPECC_COLD void specc_range(void *address, unsigned long size, unsigned site, unsigned kind,
                            unsigned number);

/* The same for the rows of a table: `size` bytes at `first`, and `repeats` more
 * times that, `stride` apart. The tracker sets one only if it has heard of all. */
struct specc_rows {
  unsigned long first, stride, size, repeats;
};
extern struct specc_rows specc_row_permits[4][SPECC_PERMITS];
SPECC_COLD void specc_permit_rows(unsigned long first, unsigned long stride, unsigned long size,
                                  unsigned long repeats, unsigned kind, unsigned number);

/* A stamp is only tested for equality with `comparand`. That needs no call if
 * each of its shadow bytes has this bit or SPECC_MAY_READ, and the comparand is
 * among those of its group. */
enum { SPECC_MAY_COMPARE = 16, SPECC_STAMP_GROUPS = 16 };
struct specc_interval {
  unsigned long lowest, span;
};
extern struct specc_interval specc_comparands[SPECC_STAMP_GROUPS];
SPECC_COLD void specc_compare(void *address, unsigned long size, unsigned site, unsigned group,
                              unsigned long comparand);

/* Gives the iterations back to the master. */
void specc_end_task(const char *why) __attribute__((__noreturn__));

/* A hook in the code of a sub-master. `task` is the tracked form of the block. */
int specc_delegate(unsigned block, specc_task *task, char *frame, long trips);

/* Where a head writes, and its tail reads, the values that pass between them. */
extern char *specc_log_cursor;

/* A library function `f` that touches memory is called as `specc_task_f`, and
 * as `specc_private_f` when the block that it allocates never leaves the task. */

/* A function of another library is called through what this has just returned. */
void *specc_translate(void *function);

/* ---- Called by inspectors, on the master -------------------------------- */

/* Access number `access` may touch `count` items that lie `stride` apart. */
void specc_touch(unsigned access, void *first, unsigned long size, long stride,
                 unsigned long count);

/* ---- Called by a wavefront's inspector ---------------------------------- */

/* The strand's loop will have that many positions. */
void specc_pass(unsigned strand, long positions);

/* Over `positions` from `position` on, the access moves steadily from `first` to
 * `last`, and strays from that line by at most `slack`. At each it touches `count`
 * items of `size` bytes, `stride` apart. Position -1 is the strand's last so far.
 * If `rows` is not 0, the items are pointers that start there, and `first` is an
 * offset from each. */
void specc_reach(unsigned access, long position, long positions, long first, long last, long slack,
                 long size, long stride, long count, long rows);

void specc_expect_log(long size);

/* `address` if it can be read, and else the address of some zeros. */
const void *specc_readable(const void *address);

/* ---- Called by code that runs in place ---------------------------------- */

/* Each worker calls `body` once, and that takes ranges until none is left. A
 * share starts with `context`. */
void specc_parallel_loop(void (*body)(void *share), void *context, long first, long end, long step);
char specc_next_range(void *share, long *first, long *end);

/* The hook of a recursion that is running in place. */
int specc_fork(unsigned block, char *frame);

/* ---- Called before each access that a proof vouches for, with --verify -- */

enum specc_use { SPECC_READS, SPECC_WRITES, SPECC_ADDS };

void specc_audit_untracked(void *first, unsigned long size, int writes, unsigned site);
void specc_audit_in_place(void *first, unsigned long size, enum specc_use use, unsigned site);

/* ---- Tables that the compiler emits ------------------------------------- */

/* How chunks of a loop that ran in place combine a carried variable. */
enum specc_fold {
  SPECC_NO_FOLD,
  SPECC_SUM,
  SPECC_SIGNED_MIN,
  SPECC_SIGNED_MAX,
  SPECC_UNSIGNED_MIN,
  SPECC_UNSIGNED_MAX,
  SPECC_FLOAT_MIN,
  SPECC_FLOAT_MAX
};

/* Names and locations are JSON string literals, ready for the statistics. */
struct specc_site {
  const char *variable;
  const char *location;
};

/* A local variable whose way from one iteration to the next is known. */
struct specc_carried {
  unsigned offset, size;
  long step; /* Not 0: each iteration adds exactly this. */
  enum specc_fold fold;
};

enum specc_kind { SPECC_LOOP, SPECC_BRANCH, SPECC_FUNCTION };

/* Which loops a stage holds. */
enum specc_loops { SPECC_NO_LOOPS, SPECC_DOUBTFUL_LOOPS, SPECC_PROMISING_LOOPS };

/* A *sequence* is a stretch of a function, cut into *stages* that form no cycle.
 * Stage 0 comes first, and numbers past the last stage are exits. The masks have
 * a bit for each number. */
struct specc_stage {
  const char *location;
  enum specc_kind kind;
  int heavy; /* A call or a loop that may take long. */
  enum specc_loops loops;
  int refines; /* It calls specc_refine. */
  unsigned long successors;
  unsigned long hinted;   /* The successors to run early, if a pragma names any. */
  unsigned long guesses;  /* Stages that never count, and only guess at the next one's inputs. */
  unsigned long needs;    /* It reads what these write. */
  unsigned long may_need; /* The same, as far as the analysis can tell. */
};

/* In a wavefront, an iteration is cut into *strands*. Each holds at most one inner
 * loop that counts, whose iterations are its *positions*, and runs a given number of
 * those at a call. Its frame is followed by this, and then by room of its own. */
struct specc_strand_state {
  char *log;
  unsigned long done;
  unsigned long is_last_call;
};

struct specc_strand_access {
  unsigned strand;
  char letter; /* As in `specc_block.accesses`. */
};

struct specc_wavefront {
  specc_task *inspector;      /* Reports on one iteration, and moves the frame to the next. */
  specc_task *tail;           /* The part of one iteration that must run in order. */
  specc_task *const *strands; /* They return SPECC_FIRST_JUMP where the loop would be left. */
  unsigned strand_count;
  const struct specc_strand_access *accesses;
  unsigned access_count;
  unsigned state_offset, context_size;
  int may_leave; /* By an exit that the inspector cannot foresee. */
};

/* A loop, or a sequence. */
struct specc_block {
  const char *location;
  unsigned frame_size;
  int compares_trips; /* Its hook is SPECC_LONG, and the runtime runs all of it or none. */
  int innermost;      /* The original loop may well be faster than `native`. */

  int doubtful;  /* Iterations share memory that only speculation can untie. */
  int allocates; /* Its iterations may map or unmap memory, through the allocator. */
  int tail_calls_library;
  int hands_over;    /* `tail` reads what `head` wrote. */
  int splits_singly; /* They then run one iteration at a time. */
  int holds_hooks;   /* `native` reaches those of other blocks. */

  /* Versions of the loop. Any may be null. */
  specc_task *native;    /* The source as written, inner hooks included. */
  specc_task *tracked;   /* Records what it reads and writes. */
  specc_task *forecast;  /* Computes only what the next iterations need. */
  specc_task *head;      /* `tracked` less the part that must run in order, */
  specc_task *tail;      /* which is this. */
  specc_task *inspector; /* Only reports the addresses that it would touch. */
  specc_task *in_place;  /* Untracked, and free of hooks and exits. */

  specc_task *tiled;      /* Like it, rearranged for the caches. Runs all iterations or none. */
  specc_task *delegating; /* `tracked`, with the hooks of the blocks inside. */
  specc_task *plain_tail; /* `tail` untracked, if it never needs undoing. */
  specc_task *unhooked;   /* `native` without the hooks of the blocks inside. */

  const struct specc_stage *stages;
  unsigned stage_count; /* 0 for a loop. */
  const struct specc_carried *carried;
  unsigned carried_count;
  const char *accesses; /* For each access of the inspector, 'r' or 'w'; 'W' if it may write to a
                           mapping. A last '+' says that chunks add to counters. */
  const struct specc_wavefront *wavefront;
};

struct specc_program {
  const char *slave_path; /* From the master's folder. */
  unsigned long build_id;
  const struct specc_block *blocks;
  unsigned block_count;
  const struct specc_site *sites;
  const char *outline; /* For traces: the source's blocks, as a JSON array. */
  int verifies;        /* It was built with --verify. */
  int shares_mappings; /* It may map a file as shared, and so at two addresses. */
};

extern const struct specc_program specc_program_v1;

/* Master and slave are one executable. The last letter says which it is. */
#define SPECC_ROLE_PREFIX "\177specc role "
extern const volatile char specc_role[];

/* NOLINTEND(performance-enum-size) */

#ifdef __cplusplus
}
#endif

#endif
