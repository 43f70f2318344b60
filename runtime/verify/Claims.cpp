#include "verify/Claims.h"

#include "platform/Image.h"
#include "slave/Task.h"
#include "verify/Report.h"

#include <bit>
#include <utility>

namespace specc {
namespace {

struct Collected {
  Claims Made;
  /// The index of each line's reads.
  std::unordered_map<Address, size_t> Places;
};

Collected &collected() {
  static Collected OfThisTask;
  return OfThisTask;
}

std::vector<Patch> changesOf(const TaskResult &Result) {
  std::vector<Patch> All = Result.Writes;
  for (const Sum &Each : Result.Sums)
    All.push_back({alignDown(Each.Where, LineSize), maskOf(Each.Where % LineSize, Each.Size)});
  return All;
}

} // namespace

Claims takeClaims() { return std::exchange(collected(), {}).Made; }

void ClaimAudit::check(const TaskResult &Result) {
  if (specc_program_v1.verifies == 0)
    return;
  if (const Claims &Made = Result.Untracked; Made.StrayWrite != 0)
    reportFalseProof(Block, Made.StrayWrite, "memory that was to be one task's own is shared",
                     describeAccess(true, Made.StraySite),
                     "any that the rest of the program makes");

  auto Refute = [&](Address Line, ByteMask Both, unsigned ReadSite, const std::string &Write) {
    if (Both != 0)
      reportFalseProof(Block, Line + std::countr_zero(Both),
                       "memory that was to be read-only is written",
                       describeAccess(false, ReadSite), Write);
  };
  auto Note = [](Uses &Known, const Patch &Each) {
    Known[Each.Line] = {Known[Each.Line].Mask | Each.Mask, unsigned(Each.Site)};
  };
  for (const Patch &Write : changesOf(Result)) {
    if (auto Known = Read.find(Write.Line); Known != Read.end())
      Refute(Write.Line, Write.Mask & Known->second.Mask, Known->second.Site,
             describeAccess(true, Write.Site));
    Note(Written, Write);
  }
  for (const Patch &Each : Result.Untracked.Reads) {
    if (auto Known = Written.find(Each.Line); Known != Written.end())
      Refute(Each.Line, Each.Mask & Known->second.Mask, Each.Site,
             describeAccess(true, Known->second.Site));
    Refute(Each.Line, Each.differences(), Each.Site, "a write by the master");
    Note(Read, Each);
  }
}

void ClaimAudit::checkSplit(const TaskResult &Head, const TaskResult &Tail) const {
  if (specc_program_v1.verifies == 0)
    return;
  Uses Late;
  for (const Patch &Write : Tail.Writes)
    if (Write.Line != addressOf(&hiddenState().Errno))
      Late[Write.Line] = {Write.Mask, unsigned(Write.Site)};
  for (const std::vector<Patch> *Early : {&Head.Reads, &Head.Writes})
    for (const Patch &Each : *Early)
      if (auto Known = Late.find(Each.Line); Known != Late.end())
        if (ByteMask Both = Each.Mask & Known->second.Mask)
          reportFalseProof(Block, Each.Line + std::countr_zero(Both),
                           "its head uses memory that its tail writes",
                           describeAccess(Early == &Head.Writes, Each.Site),
                           describeAccess(true, Known->second.Site));
}

} // namespace specc

using namespace specc;

void specc_audit_untracked(void *First, unsigned long Size, int Writes, unsigned Site) {
  Address Where = addressOf(First);
  if (Size == 0 || layout::TaskMemory.contains(Where, Size) ||
      CurrentTask->Heap.arena().contains(Where, Size) ||
      (Writes == 0 && image().Constants.contains(Where, Size)))
    return;
  Collected &All = collected();
  if (Writes != 0) {
    All.Made.StrayWrite = Where;
    All.Made.StraySite = Site;
    endTask(Outcome::Ended, "writes outside its own memory");
  }
  unsigned Control = _mm_getcsr();
  forEachLine(Where, Size, [&](Address Line, ByteMask Mask) {
    // First, so that a wild address ends the task while the tables are whole.
    Patch Seen = Patch::of(Line, pointerTo(Line), LineSize);
    auto [Place, IsNew] = All.Places.try_emplace(Line, All.Made.Reads.size());
    if (IsNew)
      All.Made.Reads.push_back({Line, 0, Site});
    Patch &Known = All.Made.Reads[Place->second];
    Seen.Mask = Mask & ~Known.Mask;
    Seen.applyTo(Known.Bytes.data());
    Known.Mask |= Mask;
  });
  _mm_setcsr(Control);
}
