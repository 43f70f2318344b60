// Finds the rule by which a few words change from one iteration to the next, if it is linear, as it
// is in most random generators. Their values after any number of iterations then cost little.
#ifndef SPECC_RUNTIME_POLICY_RECURRENCE_H
#define SPECC_RUNTIME_POLICY_RECURRENCE_H

#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace specc {

class Recurrence {
public:
  static constexpr size_t MostWords = 10;
  /// Enough states to find any rule for that many words, and to test it.
  static constexpr size_t Samples = 32 * MostWords + 32;

  using State = std::vector<uint32_t>;

  /// From the states after consecutive iterations. The halves of an integer must be neighbours.
  static std::optional<Recurrence> fit(std::span<const State> Seen);
  /// Nothing if the samples do not tell what follows such a state.
  std::optional<State> advance(State From, uint64_t Iterations) const;

private:
  /// One word or two: x becomes (Factor * x + Addend) & Mask.
  struct Congruence {
    size_t First = 0;
    size_t Words = 0;
    uint64_t Factor = 0;
    uint64_t Addend = 0;
    uint64_t Mask = 0;

    uint64_t in(const State &All) const;
    void advance(State &All, uint64_t Iterations) const;
  };
  /// A vector or a polynomial over GF(2).
  using Bits = std::bitset<32 * MostWords + 2>;
  /// `Vector` is the sum of the states that `Terms` names. No later row has its `Pivot`.
  struct Row {
    Bits Vector;
    Bits Terms;
    size_t Pivot = 0;
  };

  static std::optional<Congruence> fitCongruence(std::span<const State> Seen, size_t First,
                                                 size_t Words);
  bool fitShifts(std::span<const State> Seen);
  Bits bitsOf(const State &All) const;
  /// Leaves in its `Vector` what the basis cannot express.
  Row reduced(Bits Vector) const;
  Bits next(Bits Terms) const;
  Bits product(const Bits &Left, const Bits &Right) const;
  Bits sumOf(const Bits &Terms) const;

  std::vector<Congruence> Congruences;
  /// The other words are shifted and xored. All their states are sums of the first few.
  std::vector<size_t> Shifted;
  std::vector<Bits> Firsts;
  std::vector<Row> Basis;
  /// Their minimal polynomial.
  Bits Modulus;
};

} // namespace specc

#endif
