// Read and write sets of instructions, through calls and pointers.
#ifndef SPECC_ANALYSIS_FOOTPRINT_H
#define SPECC_ANALYSIS_FOOTPRINT_H

#include "Analysis/PointsTo.h"
#include "Analysis/Subscripts.h"

#include <map>

namespace specc {

/// Some bytes of an object.
struct Place {
  ObjectId Object = Unknown;
  Extent Bytes;

  auto operator<=>(const Place &) const = default;
};
using Places = llvm::SmallVector<Place, 1>;

struct Footprint {
  Places Reads;
  Places Writes;
  Places Frees;

  bool empty() const { return Reads.empty() && Writes.empty() && Frees.empty(); }
  void add(const Footprint &Other);
};

/// A range that an instruction itself loads or stores.
struct MemoryOperand {
  llvm::Value *Pointer = nullptr;
  llvm::Value *Size = nullptr;
  bool Writes = false;
};
/// Reads come first.
llvm::SmallVector<MemoryOperand, 2> memoryOperandsOf(const llvm::Instruction &Step);

/// A hook's counter, which is none of the program's memory.
bool isCountdown(const llvm::Value *Pointer);

/// The program's own function that a call runs, directly or as a comparator.
llvm::Function *definedCalleeOf(const llvm::Instruction &Step);

/// The function, then all that it reaches by such calls.
std::vector<llvm::Function *> reachableFrom(llvm::Function &Root);

class Footprints {
public:
  explicit Footprints(const PointsTo &Pointers, SubscriptBounds Bounds = SubscriptBounds())
      : Pointers(Pointers), Bounds(std::move(Bounds)) {}

  /// Without what the program's own functions do when it calls them.
  Footprint ownOf(const llvm::Instruction &Step) const;
  /// With that, but without their local variables.
  Footprint of(const llvm::Instruction &Step);
  Places placesOf(const MemoryOperand &Operand) const;

  bool overlap(llvm::ArrayRef<Place> Left, llvm::ArrayRef<Place> Right) const;

private:
  struct Summary {
    /// All that it may touch, whoever calls it.
    Footprint Whole;
    /// The same in parts: what it reaches straight through each parameter, and the rest.
    std::map<unsigned, Footprint> ByParameter;
    Footprint Rest;
    bool InParts = false;
  };

  const Summary &summaryOf(llvm::Function &Callee);
  void divide(llvm::Function &Callee, Summary &Into);
  /// Calls `Visit` with each part of the footprint, and the pointer that leads there or null.
  void visitParts(const llvm::Instruction &Step,
                  llvm::function_ref<void(const llvm::Value *, const Footprint &)> Visit);
  void addLibraryCall(const llvm::CallBase &Call, const LibraryFunction &Callee,
                      Footprint &Into) const;

  const PointsTo &Pointers;
  SubscriptBounds Bounds;
  std::map<const llvm::Function *, Footprint> OwnByFunction;
  std::map<const llvm::Function *, Summary> Summaries;
};

/// A name for people: the variable's, or that of a pointer to the block.
std::string nameOf(const PointsTo &Pointers, ObjectId Id);

/// "file:line", or "unknown".
std::string sourceLineOf(const llvm::Instruction &Step);

} // namespace specc

#endif
