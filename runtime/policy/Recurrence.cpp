#include "policy/Recurrence.h"

#include <algorithm>
#include <bit>

namespace specc {
namespace {

/// Of an odd number, modulo 2^64. Each of Newton's steps doubles the right bits.
uint64_t inverseOf(uint64_t Odd) {
  uint64_t Inverse = Odd;
  while (Inverse * Odd != 1)
    Inverse *= 2 - Inverse * Odd;
  return Inverse;
}

} // namespace

uint64_t Recurrence::Congruence::in(const State &All) const {
  return All[First] | (Words == 2 ? uint64_t(All[First + 1]) << 32 : 0);
}

void Recurrence::Congruence::advance(State &All, uint64_t Iterations) const {
  uint64_t Value = in(All);
  for (uint64_t Times = Factor, Plus = Addend; Iterations != 0; Iterations /= 2) {
    if (Iterations % 2 != 0)
      Value = (Times * Value + Plus) & Mask;
    Plus += Times * Plus;
    Times *= Times;
  }
  for (size_t Word = 0; Word < Words; ++Word)
    All[First + Word] = uint32_t(Value >> 32 * Word);
}

std::optional<Recurrence::Congruence> Recurrence::fitCongruence(std::span<const State> Seen,
                                                                size_t First, size_t Words) {
  Congruence Rule{First, Words};
  for (const State &Each : Seen)
    Rule.Mask |= Rule.in(Each);
  // A counter's high bits are yet to come.
  uint64_t Step = Rule.in(Seen[1]) - Rule.in(Seen[0]);
  uint64_t Later = Rule.in(Seen[2]) - Rule.in(Seen[1]);
  Rule.Mask = Step == Later || Rule.Mask == 0 ? UINT64_MAX >> (64 - 32 * Words)
                                              : UINT64_MAX >> std::countl_zero(Rule.Mask);
  // All steps share the first one's factors of 2, so the high bits that this loses never matter.
  int Twos = std::countr_zero(Step);
  Rule.Factor = Step == 0 ? 1 : (Later >> Twos) * inverseOf(Step >> Twos);
  Rule.Addend = Rule.in(Seen[1]) - Rule.Factor * Rule.in(Seen[0]);
  for (size_t Index = 1; Index < Seen.size(); ++Index)
    if (((Rule.Factor * Rule.in(Seen[Index - 1]) + Rule.Addend) & Rule.Mask) !=
        Rule.in(Seen[Index]))
      return std::nullopt;
  return Rule;
}

/// A bit that is always set makes an affine rule linear.
Recurrence::Bits Recurrence::bitsOf(const State &All) const {
  Bits Vector(1);
  for (size_t Word : Shifted)
    Vector = Vector << 32 | Bits(All[Word]);
  return Vector;
}

Recurrence::Row Recurrence::reduced(Bits Vector) const {
  Row Made{Vector};
  for (const Row &Known : Basis)
    if (Made.Vector[Known.Pivot]) {
      Made.Vector ^= Known.Vector;
      Made.Terms ^= Known.Terms;
    }
  return Made;
}

Recurrence::Bits Recurrence::next(Bits Terms) const {
  Terms <<= 1;
  return Terms[Firsts.size()] ? Terms ^ Modulus : Terms;
}

Recurrence::Bits Recurrence::product(const Bits &Left, const Bits &Right) const {
  Bits Sum;
  for (size_t Power = Firsts.size(); Power-- != 0;)
    Sum = Right[Power] ? next(Sum) ^ Left : next(Sum);
  return Sum;
}

Recurrence::Bits Recurrence::sumOf(const Bits &Terms) const {
  Bits Sum;
  for (size_t Index = 0; Index < Firsts.size(); ++Index)
    if (Terms[Index])
      Sum ^= Firsts[Index];
  return Sum;
}

bool Recurrence::fitShifts(std::span<const State> Seen) {
  for (;;) {
    Bits Vector = bitsOf(Seen[Firsts.size()]);
    Row Made = reduced(Vector);
    Made.Terms.set(Firsts.size());
    if (Made.Vector.none()) {
      Modulus = Made.Terms;
      break;
    }
    while (!Made.Vector[Made.Pivot])
      ++Made.Pivot;
    Basis.push_back(Made);
    Firsts.push_back(Vector);
  }
  Bits Terms(1);
  for (const State &Each : Seen) {
    if (sumOf(Terms) != bitsOf(Each))
      return false;
    Terms = next(Terms);
  }
  return true;
}

std::optional<Recurrence> Recurrence::fit(std::span<const State> Seen) {
  if (Seen.size() < Samples || Seen.front().size() > MostWords)
    return std::nullopt;
  Recurrence Rule;
  for (size_t Word = 0, Words = Seen.front().size(); Word < Words;) {
    std::optional<Congruence> Part = Word + 1 < Words ? fitCongruence(Seen, Word, 2) : std::nullopt;
    if (!Part)
      Part = fitCongruence(Seen, Word, 1);
    if (Part)
      Rule.Congruences.push_back(*Part);
    else
      Rule.Shifted.push_back(Word);
    Word += Part ? Part->Words : 1;
  }
  return Rule.fitShifts(Seen) ? std::optional(std::move(Rule)) : std::nullopt;
}

std::optional<Recurrence::State> Recurrence::advance(State From, uint64_t Iterations) const {
  Row Start = reduced(bitsOf(From));
  if (Start.Vector.any())
    return std::nullopt;
  Bits Power(1);
  for (auto Bit = unsigned(std::bit_width(Iterations)); Bit-- != 0;) {
    Power = product(Power, Power);
    if ((Iterations >> Bit & 1) != 0)
      Power = next(Power);
  }
  Bits Vector = sumOf(product(Start.Terms, Power));
  for (auto Word = Shifted.rbegin(); Word != Shifted.rend(); ++Word, Vector >>= 32)
    From[*Word] = uint32_t((Vector & Bits(UINT32_MAX)).to_ulong());
  for (const Congruence &Part : Congruences)
    Part.advance(From, Iterations);
  return From;
}

} // namespace specc
