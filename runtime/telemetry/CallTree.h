// Where a sequential run spends its time: entries of blocks, nested as they ran.
//
// Entries of one block under one parent, with durations within a factor of two, share a node. So
// the tree grows with the program's variety and not with the length of the run.
#ifndef SPECC_RUNTIME_TELEMETRY_CALLTREE_H
#define SPECC_RUNTIME_TELEMETRY_CALLTREE_H

#include "platform/System.h"

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace specc {

/// Some iterations of a loop, or one stage of a sequence by its number.
struct Chunk {
  uint64_t Count = 0;
  Seconds Time = 0;
};

std::string chunksAsJson(const std::vector<Chunk> &Chunks);

class CallTree {
public:
  static constexpr int WholeBlock = -1;

  CallTree() : Open(1) { Open.back().Start = now(); }

  /// Returns the level to pass on. Entries that `longjmp` has left are closed at the next call.
  /// The entry stands for `Weight` like it.
  size_t enter(unsigned Block, int Stage = WholeBlock, uint64_t Weight = 1);
  void note(size_t Level, Chunk Ran);
  void leave(size_t Level);

  /// Closes all entries.
  std::string asJson();

private:
  struct Key {
    unsigned Block = 0;
    int Stage = WholeBlock;
    int Magnitude = 0;
    auto operator<=>(const Key &) const = default;
  };

  struct Node {
    Key What;
    uint64_t Entries = 1;
    /// Of the first entry, and of all.
    Seconds Start = 0;
    Seconds Total = 0;
    /// Of one entry.
    std::vector<Chunk> Chunks;
    /// A chunk that is shorter takes in the next.
    Seconds Grain = 0;
    std::vector<Node> Children;
    size_t Size = 1;
  };

  static void multiply(Node &Subject, uint64_t Weight);
  static void merge(Node &Parent, Node Child);
  std::string asJson(Node &Subject) const;

  std::vector<Node> Open;
};

} // namespace specc

#endif
