// Keeps constants from crossing between the files of a merged module.
//
// Clang rounds `a * b + c` one way when it knows the operands and another when it does not, so a
// file must know no more of the others than it does in a plain build. Calls to other files are not
// inlined. Where the optimizer would carry a value across, the file refers to a twin: a declaration
// that stands for the other file's function or constant until that moment has passed.
#ifndef SPECC_DRIVER_BOUNDARIES_H
#define SPECC_DRIVER_BOUNDARIES_H

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace specc {

/// For each file's module, before it is merged.
void markBoundary(llvm::Module &Code);

/// Ends the twins of constants. With `OnlyNeedless`, those stay that hide a file's plain numbers.
void joinConstants(llvm::Module &Merged, bool OnlyNeedless);

/// The lowering passes see no twin of a function, and the last of them no twin at all.
void addPassesBeforeLowering(llvm::PassBuilder &Builder);
void addPassesAfterLowering(llvm::PassBuilder &Builder);

} // namespace specc

#endif
