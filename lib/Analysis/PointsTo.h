// Which objects each value may point into.
//
// Inclusion-based and flow-insensitive, with offsets. Integers carry pointers as
// pointers do, so bytewise copies and type punning are covered. An object that
// unseen code may reach has *escaped*; the object `Unknown` stands for all of
// those and for memory that is not the program's.
//
// The whole program is solved once. A region is then solved again on top of that
// result, which separates its calls and allocations from everyone else's.
#ifndef SPECC_ANALYSIS_POINTSTO_H
#define SPECC_ANALYSIS_POINTSTO_H

#include "Analysis/Library.h"
#include "Analysis/Offsets.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace specc {

using ObjectId = unsigned;
constexpr ObjectId Unknown = 0;
constexpr ObjectId objectOf(HiddenState State) { return ObjectId(State); }

struct Target {
  ObjectId Object = Unknown;
  Offsets At;
};
using Targets = llvm::SmallVector<Target, 2>;

struct Object {
  /// A thread's variable is always tracked, since a slave may not have the master's.
  enum class Kind : uint8_t { Unknown, Hidden, Global, Constant, Code, Stack, Heap, Table, Thread };

  /// Pointers that may have been stored in some of its bytes.
  struct Cell {
    Extent Where;
    Targets Holds;
  };

  Kind What = Kind::Unknown;
  /// The variable, the function, or the instruction that allocates it.
  const llvm::Value *Site = nullptr;
  /// Made while the region runs.
  bool InRegion = false;
  bool Escaped = false;
  std::vector<Cell> Cells;
};

class PointsTo {
public:
  /// `OpenWorld`: other code may use the module's external names.
  PointsTo(const llvm::Module &Whole, bool OpenWorld);

  /// For `Functions`, the first of which runs on the frames of `Native`.
  PointsTo forRegion(llvm::ArrayRef<llvm::Function *> Functions,
                     const llvm::Function &Native) const;

  /// Never empty.
  Targets targetsOf(const llvm::Value *Pointer) const;
  /// What is allocated by this instruction, if anything.
  std::optional<ObjectId> allocatedBy(const llvm::Value *Site) const;
  const Object &object(ObjectId Id) const { return Objects[Id]; }
  size_t objectCount() const { return Objects.size(); }

  bool maySame(ObjectId Left, ObjectId Right) const {
    return Left == Right || (Left == Unknown && Objects[Right].Escaped) ||
           (Right == Unknown && Objects[Left].Escaped);
  }

private:
  explicit PointsTo(const llvm::DataLayout &Layout) : Layout(&Layout) {}

  void solve(llvm::ArrayRef<const llvm::Function *> Functions);
  void visit(const llvm::Instruction &Step);
  void visitCall(const llvm::CallBase &Call);
  void visitIntrinsic(const llvm::CallBase &Call);
  void visitLibraryCall(const llvm::CallBase &Call, const LibraryFunction &Callee);
  void visitUnknownCall(const llvm::CallBase &Call);
  void bind(const llvm::CallBase &Call, const llvm::Function &Callee);
  void spreadEscapes();
  void shareFrames(llvm::ArrayRef<const llvm::Function *> Functions);
  void findCallbackObjects();
  void initialize(ObjectId Global, const llvm::Constant *Value, Offsets At);

  ObjectId objectFor(const llvm::Value *Site, Object::Kind What);
  Targets valueOf(const llvm::Value *Node) const;
  void merge(Targets &Into, const Targets &From);
  void flow(const llvm::Value *Into, const Targets &From);
  void escape(const Targets &Pointers);
  /// A size of 0 stands for any.
  Targets load(const Targets &From, int64_t Size);
  void store(const Targets &Into, int64_t Size, const Targets &Stored);
  void copy(const Targets &Into, const Targets &From, int64_t Size);

  const llvm::DataLayout *Layout;
  std::vector<Object> Objects;
  llvm::DenseMap<const llvm::Value *, ObjectId> ObjectsBySite;
  llvm::DenseMap<const llvm::Value *, Targets> Values;
  llvm::DenseMap<const llvm::Function *, Targets> Returned;
  /// What the functions that have escaped can reach, and so another library that calls them back.
  Targets CallbackObjects;
  /// See `makesPointers`.
  bool MakesPointers = false;
  bool SolvingRegion = false;
  bool Changed = false;
  /// The budget ran out, so every pointer is unknown.
  bool GaveUp = false;
};

/// The table's entry for what a call calls, or null.
const LibraryFunction *libraryCalleeOf(const llvm::CallBase &Call);

/// Whether the C library on this machine defines the name.
bool belongsToCLibrary(llvm::StringRef Name);

/// The block that a call to the runtime's hook enters, if it is one.
std::optional<unsigned> enteredBlock(const llvm::Instruction &Step);

} // namespace specc

#endif
