// Where in an object a pointer may point.
#ifndef SPECC_ANALYSIS_OFFSETS_H
#define SPECC_ANALYSIS_OFFSETS_H

#include <cstdint>
#include <cstdlib>
#include <numeric>

namespace specc {

/// All of Base + k * Stride, for any integer k. This tells one field of an array
/// of structs from another without trusting its C type.
struct Offsets {
  int64_t Base = 0;
  int64_t Stride = 0;
  /// Only k >= 0, as for an array of pointers at the end of a struct.
  bool Upward = false;

  static Offsets anywhere() { return {0, 1}; }
  static Offsets of(int64_t Base, int64_t Stride) {
    constexpr int64_t Largest = int64_t(1) << 48;
    if (Base > Largest || Base < -Largest || Stride > Largest || Stride < -Largest)
      return anywhere();
    Stride = std::abs(Stride);
    return {Stride == 0 ? Base : (Base % Stride + Stride) % Stride, Stride};
  }

  Offsets operator+(Offsets Other) const {
    Offsets Sum = of(Base + Other.Base, std::gcd(Stride, Other.Stride));
    if (Sum.Stride > 1 && hasFloor() && Other.hasFloor())
      return {Base + Other.Base, Sum.Stride, true};
    return Sum;
  }
  Offsets operator-(Offsets Other) const { return *this + of(-Other.Base, Other.Stride); }
  Offsets join(Offsets Other) const {
    Offsets Both = of(Base, std::gcd(std::gcd(Stride, Other.Stride), Base - Other.Base));
    if (Upward && Other.hasFloor() && Other.Base >= Base && Both.Stride == Stride)
      return *this;
    if (Stride == 0 && Other.Upward && Base >= Other.Base && Both.Stride == Other.Stride)
      return Other;
    return Both;
  }
  bool hasFloor() const { return Stride == 0 || Upward; }
  auto operator<=>(const Offsets &) const = default;
};

/// The bytes of an access of `Size` at one of the offsets.
struct Extent {
  Offsets At;
  int64_t Size = 1;
  /// They also lie from `Low` to before `High`, as do those of an array inside a struct.
  int64_t Low = INT64_MIN;
  int64_t High = INT64_MAX;

  static Extent everything() { return {Offsets::anywhere(), 1}; }

  int64_t low() const { return At.Stride == 0 ? At.Base : Low; }
  int64_t high() const { return At.Stride == 0 ? At.Base + Size : High; }
  bool overlaps(const Extent &Other) const {
    auto EndsBefore = [](const Extent &Low, const Extent &High) {
      return Low.At.Stride == 0 && High.At.Upward && Low.At.Base + Low.Size <= High.At.Base;
    };
    if (EndsBefore(*this, Other) || EndsBefore(Other, *this) || high() <= Other.low() ||
        Other.high() <= low())
      return false;
    Offsets Gap = Offsets::of(Other.At.Base - At.Base, std::gcd(At.Stride, Other.At.Stride));
    if (Gap.Stride == 0)
      return Gap.Base < Size && -Gap.Base < Other.Size;
    return Gap.Base < Size || Gap.Stride - Gap.Base < Other.Size;
  }
  auto operator<=>(const Extent &) const = default;
};

} // namespace specc

#endif
