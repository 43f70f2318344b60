// Memory that travels in bulk: ranges, or items at equal distances, with their bytes.
#ifndef SPECC_RUNTIME_MEMORY_CONTENTS_H
#define SPECC_RUNTIME_MEMORY_CONTENTS_H

#include "memory/Layout.h"

#include <cstring>
#include <vector>

namespace specc {

struct Items {
  Address First = 0;
  uint64_t Size = 0;
  uint64_t Stride = 0;
  uint64_t Count = 1;

  static Items of(Extent Range) { return {Range.Begin, Range.size()}; }
  Extent at(uint64_t Index) const {
    return {First + Index * Stride, First + Index * Stride + Size};
  }
  Extent bounds() const { return {First, at(Count - 1).End}; }
};

struct Contents {
  std::vector<Items> Places;
  std::vector<char> Data;

  /// From this process's memory.
  void add(const Items &Place) {
    Places.push_back(Place);
    for (uint64_t Index = 0; Index < Place.Count; ++Index)
      Data.insert(Data.end(), pointerTo(Place.at(Index).Begin), pointerTo(Place.at(Index).End));
  }

  void store() const {
    const char *Next = Data.data();
    for (const Items &Place : Places)
      for (uint64_t Index = 0; Index < Place.Count; ++Index, Next += Place.Size)
        std::memcpy(pointerTo(Place.at(Index).Begin), Next, Place.Size);
  }

  static void fields(auto &Self, auto &Visit) { Visit(Self.Places, Self.Data); }
};

} // namespace specc

#endif
