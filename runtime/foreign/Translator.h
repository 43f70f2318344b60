// Runs machine code that specc did not compile in a task, as if it had been compiled with tracking.
//
// Each function is copied when a task first calls it. The copy tests the shadow before each access
// that is not relative to the stack pointer, and calls copies in turn, the program's callbacks
// included. The C library is never copied: its functions lead to their stand-ins. What has no
// stand-in, a system call or an unknown instruction ends the task. So the gate sees exact read and
// write sets, with the library's own variables among them.
//
// A test first assumes a low address, as of the heap, whose shadow lies at a fixed distance. A high
// one then faults, and that test gives way to one that folds its address.
//
// Cost: two instructions for an access to a low address, five to nine for another, and about 60 ns
// for the first to each word.
#ifndef SPECC_RUNTIME_FOREIGN_TRANSLATOR_H
#define SPECC_RUNTIME_FOREIGN_TRANSLATOR_H

#include "foreign/Instruction.h"
#include "memory/Layout.h"

#include <unordered_map>
#include <vector>

namespace specc {

/// What translated code asks of the runtime. It pushes this, and has any address in RCX.
struct Request {
  enum Kind : uint8_t { Access, Copy, Fill, Resolve, Refuse, LeaveStack, LeaveCode };

  Kind What = Access;
  x86::Use Uses = x86::Use::None;
  uint8_t Size = 0;
  bool Repeats = false;
};

class Translator {
public:
  /// `Server` gets the requests, and must change no register. `layout::Translations` is mapped.
  explicit Translator(Address Server);

  /// What to call in place of that function, at once.
  Address entryFor(Address Function);
  /// For a `Resolve` request: where the code wants to go, and where it shall go instead.
  Address wanted() const { return Shared->Wanted; }
  void resolve(Address Replacement);
  /// The copy of the code at that address. Zero if there is no more room.
  Address translate(Address Start);
  /// Whether a fault there was only a test's, which can now be run again.
  bool mendTest(Address Faulted);

private:
  static constexpr size_t Buckets = 1 << 14;

  /// What translated code reaches relative to itself.
  struct Variables {
    uint64_t SavedRcx, SavedRdx, SavedBase;
    Address Wanted, Resolved, Server, Caller;
    /// Masks for PEXT: the shadow's address, a bucket, the number of a 64 MiB zone, and the shadow
    /// bits that a read and a write of each size need.
    uint64_t Fold, Bucket, Zone;
    std::array<std::array<uint64_t, 9>, 2> Permission;
    /// By the low bits of an address: code that goes to its copy, or else to `Miss`.
    std::array<Address, Buckets> Landings;
  };

  void emit(std::initializer_list<uint8_t> Bytes) { emit(std::span(Bytes)); }
  void emit(std::span<const uint8_t> Bytes);
  template <typename Number> void emitNumber(Number Value);
  /// The bytes, and then the distance to `Target`.
  void emitRelative(std::initializer_list<uint8_t> Bytes, const void *Target);
  void emitConstant(unsigned Register, uint64_t Value);
  void emitMove(uint8_t Opcode, unsigned Register, const uint64_t &Variable);
  void emitExtract(const uint64_t &Mask);
  void emitRequest(Request Asked);
  /// What `Emit` adds runs unless RCX is zero.
  template <typename Emitter> void unlessZero(Emitter Emit);

  void emitOperand(uint8_t Opcode, unsigned Register, const x86::Instruction &Step);
  void emitLoadThrough(unsigned Register, uint8_t Offset);
  void emitSpill(uint8_t Opcode, unsigned Register);
  void emitAccessRequest(const x86::Instruction &Step);
  const uint64_t &permissionFor(const x86::Instruction &Step, unsigned Offset) const;
  /// The first changes the flags. The second is slower.
  void emitCheck(const x86::Instruction &Step);
  /// False if the operand does not allow it.
  bool emitLowTests(const x86::Instruction &Step);
  void emitFoldedTests(const x86::Instruction &Step, std::vector<uint8_t *> &Failures);
  void emitCheckKeepingFlags(const x86::Instruction &Step);
  void emitZoneCheck(std::initializer_list<uint8_t> Load, Extent Zone, Request::Kind Failure);
  void emitCopy(const x86::Instruction &Step);
  void emitDispatch(bool Calls);
  void emitCall(Address Target);
  void emitBranch(std::initializer_list<uint8_t> Opcode, Address Target);
  /// False if control does not go on to the next.
  bool emitInstruction(const x86::Instruction &Step);

  Variables *Shared;
  uint8_t *Next;
  /// Where the code that seldom runs goes.
  uint8_t *Cold;
  Address Entry = 0;
  uint8_t *Miss = nullptr;
  /// By the address of each instruction.
  std::unordered_map<Address, Address> Copies;
  /// The ends of branches, with the targets that they have yet to be given.
  std::vector<std::pair<uint8_t *, Address>> Unlinked;
  /// The ends of direct calls, by the function that has yet to be copied.
  std::unordered_multimap<Address, uint8_t *> Callers;
  /// By each test that assumes a low address: the folding tests for the same access.
  std::unordered_map<Address, uint8_t *> Fallbacks;
};

} // namespace specc

#endif
