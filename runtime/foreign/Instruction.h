// What the translator must know of an x86-64 instruction: its length, where control goes, and the
// memory that it touches. Only what compilers emit for ordinary code is known, up to AVX2.
//
// Debian's decoders do not serve here. The runtime is linked statically into every program, and
// the one that comes as an archive has 8 MB.
#ifndef SPECC_RUNTIME_FOREIGN_INSTRUCTION_H
#define SPECC_RUNTIME_FOREIGN_INSTRUCTION_H

#include <cstdint>
#include <optional>
#include <span>

namespace specc::x86 {

/// A read or an update may be smaller than its size says. A write is exact.
enum class Use : uint8_t { None, Read, Write, Update };

/// What it does with the arithmetic flags. One that sets only some of them counts as keeping them.
enum class Flags : uint8_t { Keeps, Reads, Sets };

enum class Flow : uint8_t {
  Next,
  Branch,
  Jump,
  Call,
  IndirectJump,
  IndirectCall,
  Return,
  /// `movs` and `stos`, with the size of an item.
  Copy,
  Fill,
};

struct Instruction {
  std::span<const uint8_t> Bytes;
  Flow Goes = Flow::Next;
  Flags Does = Flags::Keeps;
  /// A register that it overwrites and does not read, if it is a plain load.
  std::optional<uint8_t> Spare;
  /// Of the operand in memory.
  Use Uses = Use::None;
  uint8_t Size = 0;
  /// The ModRM byte with its SIB byte and displacement, if there is one.
  std::span<const uint8_t> Operand;
  /// REX.X and REX.B, at their places in a REX prefix.
  uint8_t Extension = 0;
  /// The register that a VEX prefix names.
  uint8_t Third = 0;
  uint8_t Condition = 0;
  bool Repeats = false;
  /// Other than by a constant.
  bool MayMoveStack = false;
  /// From the instruction's end, to its target or to an operand that is relative to it.
  int32_t Distance = 0;

  bool hasMemoryOperand() const { return !Operand.empty() && Operand[0] < 0xc0; }
  bool isRelative() const { return !Operand.empty() && (Operand[0] & 0xc7) == 0x05; }
  /// The operand lies at a constant distance from the stack pointer.
  bool isOnStack() const {
    return hasMemoryOperand() && (Operand[0] & 7) == 4 && (Operand[1] & 0x3f) == 0x24 &&
           Extension == 0;
  }
};

/// Nothing for an instruction that a task must not run, or that is not known.
std::optional<Instruction> decode(std::span<const uint8_t> Code);

} // namespace specc::x86

#endif
