#include "verify/Races.h"

#include "memory/Patch.h"
#include "platform/System.h"
#include "specc/abi.h"
#include "verify/Report.h"
#include "verify/Ticks.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <vector>

namespace specc {
namespace {

struct Fork {
  unsigned Block = 0;
  uint64_t FirstPart = 0;
  uint64_t RunningPart = 0;
  /// Each part uses the stack below this afresh.
  Address Stack = 0;
};

struct Access {
  ByteMask Mask = 0;
  uint64_t Part = 0;
  unsigned Site = 0;
  specc_use Use = SPECC_READS;
};

struct Detector {
  std::vector<Fork> Open;
  uint64_t Part = 0;
  std::unordered_map<Address, std::vector<Access>> Lines;

  const Fork *forkBetween(const Access &Earlier, Address Where) const;
  void note(Address Line, Access New);
};

Detector *Running;

/// The fork at which an earlier access and the present one went separate ways.
const Fork *Detector::forkBetween(const Access &Earlier, Address Where) const {
  Address Lowest = addressOf(__builtin_frame_address(0));
  for (const Fork &Each : Open)
    if (Each.FirstPart <= Earlier.Part && Earlier.Part < Each.RunningPart)
      return Extent{Lowest, Each.Stack}.contains(Where) ? nullptr : &Each;
  return nullptr;
}

void Detector::note(Address Line, Access New) {
  std::vector<Access> &Known = Lines[Line];
  for (Access &Earlier : Known) {
    ByteMask Both = Earlier.Mask & New.Mask;
    if (Both == 0)
      continue;
    Address Where = Line + std::countr_zero(Both);
    const Fork *Apart = forkBetween(Earlier, Where);
    if (Apart && (Earlier.Use != New.Use || New.Use == SPECC_WRITES))
      reportFalseProof(Apart->Block, Where, "parts that were to run at once share memory",
                       describeAccess(Earlier.Use != SPECC_READS, Earlier.Site),
                       describeAccess(New.Use != SPECC_READS, New.Site));
    // One access of a kind is enough: whatever is parallel to the other is parallel to it.
    if (Apart)
      New.Mask &= ~Both;
    else if (New.Use == SPECC_WRITES || New.Use == Earlier.Use)
      Earlier.Mask &= ~Both;
  }
  std::erase_if(Known, [](const Access &Each) { return Each.Mask == 0; });
  auto Same = std::ranges::find_if(Known, [&](const Access &Each) {
    return Each.Part == New.Part && Each.Site == New.Site && Each.Use == New.Use;
  });
  if (Same != Known.end())
    Same->Mask |= New.Mask;
  else if (New.Mask != 0)
    Known.push_back(New);
}

} // namespace

void runCheckingRaces(unsigned Block, unsigned Parts, const std::function<void(unsigned)> &Body) {
  Detector Outermost;
  Running = Running ? Running : &Outermost;
  Running->Open.push_back({Block, Running->Part + 1, 0, addressOf(&Outermost)});
  for (unsigned Index = 0; Index < Parts; ++Index) {
    Running->Open.back().RunningPart = ++Running->Part;
    Body(Index);
  }
  Running->Open.pop_back();
  Running = Running->Open.empty() ? nullptr : Running;
}

} // namespace specc

using namespace specc;

void specc_audit_in_place(void *First, unsigned long Size, specc_use Use, unsigned Site) {
  if (!Running && !TickChecker::Active)
    return;
  // The table's arithmetic must not raise the program's floating-point flags.
  unsigned Control = _mm_getcsr();
  if (TickChecker::Active)
    TickChecker::Active->note(addressOf(First), Size, Use != SPECC_READS, Site);
  else
    forEachLine(addressOf(First), Size, [&](Address Line, ByteMask Mask) {
      Running->note(Line, {Mask, Running->Part, Site, Use});
    });
  _mm_setcsr(Control);
}
