// Skews a nest while it runs. Each strand gets an *offset*, and its position p belongs to the
// *tick* offset + p. The offset is the least for which no access has an earlier tick than one that
// it depends on. Any order of strands and ticks that keeps both rising is then right.
//
// It works on addresses, so it needs no proof of how the program lays out its rows.
#ifndef SPECC_RUNTIME_INPLACE_SKEW_H
#define SPECC_RUNTIME_INPLACE_SKEW_H

#include "inplace/Envelope.h"

#include "specc/abi.h"

#include <span>
#include <vector>

namespace specc {

/// The arguments of `specc_reach`.
struct Reach {
  int64_t Position = 0;
  int64_t Positions = 1;
  int64_t First = 0;
  int64_t Last = 0;
  int64_t Slack = 0;
  int64_t Size = 0;
  int64_t Stride = 0;
  int64_t Count = 1;
  int64_t Rows = 0;
};

class Skew {
public:
  struct Placement {
    int64_t Offset = 0;
    int64_t Positions = 1;
  };
  /// Reads a pointer of a table of rows.
  using RowReader = int64_t(int64_t Where);

  /// Forgets all iterations, and keeps its memory.
  void reset(std::span<const specc_strand_access> Given, unsigned StrandCount, RowReader *Reader);

  // An inspector's reports on the next iteration.
  void notePass(unsigned Strand, int64_t Positions);
  void noteReach(unsigned Access, Reach Reported);
  /// Places its strands. False if an address makes no sense, or the accesses are too scattered to
  /// compare. No more may follow then.
  bool place();

  // Of the last iteration.
  std::span<const Placement> placements() const { return Placed; }
  std::span<const Envelope> envelopesOf(unsigned Access) const { return Accesses[Access].Latest; }

  /// The first `Count` iterations have ended, so nothing needs to wait for them.
  void forget(uint64_t Count) { Ended = Count; }

private:
  struct Entry {
    Envelope Touched;
    int64_t Offset = 0;
    uint64_t Iteration = 0;
    /// Around this and all older entries. Rows mostly come in order, so a search soon ends.
    int64_t Begin = 0;
    int64_t End = 0;
  };
  /// Reports on single positions that have so far moved in equal steps.
  struct Trail {
    Reach Start{.Positions = 0};
    /// Otherwise it is one report on many positions.
    bool IsStepwise = false;
    int64_t LowStep = 0;
    int64_t HighStep = 0;
    /// The hull of the items, which may be pointers to rows.
    int64_t Begin = 0;
    int64_t End = 0;
  };
  struct Access {
    specc_strand_access Kind{};
    Trail Open;
    /// Of the iteration that is being reported, and of the one before.
    std::vector<Envelope> Next;
    std::vector<Envelope> Latest;
    std::vector<Entry> Window;
  };

  void close(Access &Subject);
  void closeRows(Access &Subject, Envelope Offsets);
  int64_t offsetFor(const Envelope &Later, bool Writes);
  void remember(Access &Subject, const Envelope &Touched, int64_t Offset) const;

  std::vector<Access> Accesses;
  std::vector<int64_t> Passes;
  std::vector<Placement> Placed;
  RowReader *ReadRow = nullptr;
  uint64_t Iteration = 0;
  uint64_t Ended = 0;
  uint64_t Comparisons = 0;
  bool Absurd = false;
};

} // namespace specc

#endif
