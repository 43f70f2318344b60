// Checks the accesses that a task does not track. A write must go to the task's own memory. A read
// of other memory must meet no write in the whole block.
//
// A task on a wrong guess may do anything, so a slave only collects. The master judges those tasks
// whose tracked reads have passed the gate.
#ifndef SPECC_RUNTIME_VERIFY_CLAIMS_H
#define SPECC_RUNTIME_VERIFY_CLAIMS_H

#include "engine/Protocol.h"

#include <unordered_map>

namespace specc {

/// On a slave, after a task.
Claims takeClaims();

/// On the master, for one entry of a block.
class ClaimAudit {
public:
  explicit ClaimAudit(unsigned Block) : Block(Block) {}

  void restart() { *this = ClaimAudit(Block); }
  /// Ends the program if a claim is false.
  void check(const TaskResult &Result);
  /// A tail runs after the heads of later iterations, so they must keep apart.
  void checkSplit(const TaskResult &Head, const TaskResult &Tail) const;

private:
  struct Use {
    ByteMask Mask = 0;
    unsigned Site = 0;
  };
  using Uses = std::unordered_map<Address, Use>;

  unsigned Block;
  Uses Read;
  Uses Written;
};

} // namespace specc

#endif
