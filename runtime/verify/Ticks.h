// Checks a wavefront's skew. Its strands run in the program's order, and no access may have an
// earlier tick than one that it depends on.
#ifndef SPECC_RUNTIME_VERIFY_TICKS_H
#define SPECC_RUNTIME_VERIFY_TICKS_H

#include "memory/Patch.h"

#include <unordered_map>
#include <vector>

namespace specc {

class TickChecker {
public:
  /// The stack below `Stack` is each call's own.
  TickChecker(unsigned Block, Address Stack) : Block(Block), Stack(Stack) { Active = this; }
  TickChecker(const TickChecker &) = delete;
  TickChecker &operator=(const TickChecker &) = delete;
  ~TickChecker() { Active = nullptr; }

  /// Where the accesses that follow are.
  void at(uint64_t Iteration, int64_t Tick) { Present = {0, Iteration, Tick}; }
  /// As `Skew::forget`.
  void forget(uint64_t Count) { Ended = Count; }
  void note(Address First, size_t Size, bool Writes, unsigned Site);

  static inline TickChecker *Active = nullptr;

private:
  struct Use {
    ByteMask Mask = 0;
    uint64_t Iteration = 0;
    int64_t Tick = 0;
    unsigned Site = 0;
    bool Writes = false;
  };

  unsigned Block;
  Address Stack;
  Use Present;
  uint64_t Ended = 0;
  std::unordered_map<Address, std::vector<Use>> Lines;
};

} // namespace specc

#endif
