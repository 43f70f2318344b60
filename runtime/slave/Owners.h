// Which member of a team holds the current version of each byte that a sweep may have written.
#ifndef SPECC_RUNTIME_SLAVE_OWNERS_H
#define SPECC_RUNTIME_SLAVE_OWNERS_H

#include "memory/Layout.h"

#include <map>
#include <vector>

namespace specc {

struct Holding {
  Extent Range;
  uint64_t Member = 0;

  bool operator==(const Holding &) const = default;
};

class Owners {
public:
  static constexpr Extent Everything{0, UINTPTR_MAX};

  void assign(const Holding &New);
  void remove(Extent Range);
  /// Cut to the range, in address order.
  std::vector<Holding> within(Extent Range) const;

private:
  /// By the address at which they end. Neighbours with one owner are joined.
  std::map<Address, Holding> Held;
};

} // namespace specc

#endif
