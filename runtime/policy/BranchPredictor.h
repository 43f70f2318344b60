// A branch target buffer: for each stage that can go several ways, the way that it
// is expected to go and a 2-bit counter of confidence.
#ifndef SPECC_RUNTIME_POLICY_BRANCHPREDICTOR_H
#define SPECC_RUNTIME_POLICY_BRANCHPREDICTOR_H

#include <cstdint>
#include <map>

namespace specc {

class BranchPredictor {
public:
  struct Entry {
    unsigned Target = 0;
    uint8_t Counter = 1;

    bool isSure() const { return Counter >= 2; }
  };

  /// A branch that was never seen is expected to take its first way.
  Entry predict(unsigned Stage, uint64_t Successors) const {
    auto Found = Buffer.find(Stage);
    return Found == Buffer.end() ? Entry{unsigned(__builtin_ctzll(Successors))} : Found->second;
  }

  void learn(unsigned Stage, unsigned Taken) {
    Entry &Known = Buffer.try_emplace(Stage, Entry{Taken, 0}).first->second;
    if (Known.Target == Taken)
      Known.Counter += Known.Counter < 3 ? 1 : 0;
    else if (Known.Counter > 1)
      --Known.Counter;
    else
      Known = {Taken};
  }

private:
  std::map<unsigned, Entry> Buffer;
};

} // namespace specc

#endif
