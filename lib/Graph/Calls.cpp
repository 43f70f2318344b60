#include "Graph/Calls.h"

#include "Explain/SourceFiles.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace specc {
namespace {

/// Guesses at the work of blocks, in innermost iterations.
class Weights {
public:
  Weights(const Program &Whole, const CallGraph &Calls) : Whole(Whole), Calls(Calls) {}

  double ofFunction(size_t Index) {
    // A call that meets this entry is recursive.
    auto [Entry, IsNew] = Known.try_emplace(Index, UsualTrips * UsualTrips * UsualTrips);
    if (IsNew)
      Entry->second = ofAll(Calls.Functions[Index].Blocks);
    return Entry->second;
  }

  double ofBlock(size_t Index) {
    const Block &Subject = Whole.Blocks[Index];
    double Inside = ofAll(Calls.ChildrenOf[Index]);
    if (Subject.Kind == BlockKind::Function)
      return Calls.CalleeOf[Index] ? ofFunction(*Calls.CalleeOf[Index]) : 1;
    if (Subject.Kind == BlockKind::Branch)
      return Inside / 2;
    bool Few = Subject.Refused && Subject.Refused->Why == Reason::TooSmall;
    return (Few ? UsualTrips / 5 : UsualTrips) * (1 + Inside);
  }

private:
  static constexpr double UsualTrips = 20;

  double ofAll(const std::vector<size_t> &Blocks) {
    double Sum = 0;
    for (size_t Each : Blocks)
      Sum += ofBlock(Each);
    return Sum;
  }

  const Program &Whole;
  const CallGraph &Calls;
  std::map<size_t, double> Known;
};

void findHotPath(const Program &Whole, CallGraph &Calls) {
  Weights Work(Whole, Calls);
  size_t Root =
      std::ranges::max(llvm::to_vector(llvm::seq(Calls.Functions.size())), {}, [&](size_t Each) {
        return std::pair(Calls.Functions[Each].Name == "main", Work.ofFunction(Each));
      });
  std::set<size_t> Entered{Root};
  for (const std::vector<size_t> *Level = &Calls.Functions[Root].Blocks; !Level->empty();) {
    size_t Next = std::ranges::max(*Level, {}, [&](size_t Each) { return Work.ofBlock(Each); });
    Calls.HotPath.push_back(Next);
    std::optional<size_t> Callee = Calls.CalleeOf[Next];
    Level = Callee && Entered.insert(*Callee).second ? &Calls.Functions[*Callee].Blocks
                                                     : &Calls.ChildrenOf[Next];
  }
  Calls.Hottest = std::ranges::max(Calls.HotPath, {}, [&](size_t Each) {
    const Block &Subject = Whole.Blocks[Each];
    return std::tuple(!Subject.Refused && !Subject.How.Doubtful && !Subject.How.Innermost,
                      !Subject.Refused, Subject.isParallel(), Subject.Kind == BlockKind::Loop);
  });
}

} // namespace

CallGraph findCalls(const Program &Whole) {
  CallGraph Calls;
  std::multimap<llvm::StringRef, size_t> ByName;
  Calls.ChildrenOf.resize(Whole.Blocks.size());
  for (const auto &[Index, Subject] : llvm::enumerate(Whole.Blocks)) {
    if (!Subject.Parent && (Index == 0 || Calls.Functions.back().Name != Subject.Function ||
                            Calls.Functions.back().File != Subject.Begin.File)) {
      ByName.emplace(Subject.Function, Calls.Functions.size());
      Calls.Functions.push_back({Subject.Function, Subject.Begin.File});
    }
    Calls.FunctionOf.push_back(Calls.Functions.size() - 1);
    (Subject.Parent ? Calls.ChildrenOf[*Subject.Parent] : Calls.Functions.back().Blocks)
        .push_back(Index);
  }
  for (const Block &Subject : Whole.Blocks) {
    std::optional<size_t> &Callee = Calls.CalleeOf.emplace_back();
    if (Subject.Kind != BlockKind::Function)
      continue;
    // Of static functions with one name, the caller's file has the right one.
    for (auto [Name, Each] : llvm::make_range(ByName.equal_range(firstWordOf(Subject.Heading))))
      if (!Callee || Calls.Functions[Each].File == Subject.Begin.File)
        Callee = Each;
  }
  if (!Whole.Blocks.empty())
    findHotPath(Whole, Calls);
  return Calls;
}

} // namespace specc
