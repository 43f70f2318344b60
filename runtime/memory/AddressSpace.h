// What the master knows of the program's memory. It changes nothing about it.
#ifndef SPECC_RUNTIME_MEMORY_ADDRESSSPACE_H
#define SPECC_RUNTIME_MEMORY_ADDRESSSPACE_H

#include "memory/ExtentSet.h"

namespace specc {

class AddressSpace {
public:
  /// Maps what the runtime shares with that many local slaves. False, with `errno`, on failure.
  bool prepare(unsigned Slaves);
  /// In the child of a `fork`, which must not share it with its parent's slaves.
  void forgetShared() { Prepared = false; }
  void releaseLogs() const;

  /// Code has run that may have mapped or unmapped memory.
  void noteChange() { Current = false; }

  /// All that a task may read: whatever is private to the program and readable.
  const ExtentSet &areas() { return update().Areas; }
  /// It changes whenever the areas do.
  uint64_t version() { return update().Version; }
  /// What a clone keeps: the areas, and read-only shared mappings such as glibc's character sets.
  const ExtentSet &inherited() { return update().Inherited; }
  /// Those that a clone could write to.
  const ExtentSet &sharedMappings() { return update().Shared; }
  bool contains(Address Where, size_t Size) { return areas().contains(Where, Size); }
  bool canWrite(Address Where, size_t Size) { return update().Writable.contains(Where, Size); }
  /// Whether each of its bytes has a shadow byte of its own.
  bool fitsShadow();

private:
  AddressSpace &update() {
    if (!Current)
      read();
    return *this;
  }
  void read();

  bool Prepared = false;
  bool Current = false;
  size_t LogSize = 0;
  uint64_t Version = 0;
  ExtentSet Areas;
  ExtentSet Writable;
  ExtentSet Shared;
  ExtentSet Inherited;
};

} // namespace specc

#endif
