// A slave's side of the calls that tasks make of other libraries: it serves translated code.
#include "foreign/Natives.h"
#include "foreign/Preserving.h"
#include "foreign/Translator.h"
#include "platform/Image.h"
#include "platform/Imports.h"
#include "platform/Mappings.h"
#include "slave/Access.h"

#include <bit>
#include <climits>
#include <cstdio>
#include <unistd.h>

SPECC_PRESERVING_ENTRY(specc_request_entry, specc_serve_request, 0x07);

namespace specc {
namespace {

Translator *Translations;

/// A callback is the master's own code, hooks and guards included.
bool belongsToHooks(Address Where) {
  return Where == addressOf(&specc_speculating) ||
         Where - addressOf(specc_countdown) < specc_program_v1.block_count * sizeof(long);
}

int declineBlock(unsigned Block) {
  specc_countdown[Block] = LONG_MAX / 2;
  return SPECC_UNFINISHED;
}

int doNothing() { return 0; }

/// The variable is the C library's, and a clone's copy may be old.
bool isCurrentStream(Address Where) {
  return (Where == addressOf(static_cast<void *>(&stdout)) &&
          addressOf(stdout) == standardStream(STDOUT_FILENO)) ||
         (Where == addressOf(static_cast<void *>(&stderr)) &&
          addressOf(stderr) == standardStream(STDERR_FILENO));
}

void track(Address Where, size_t Size, x86::Use Uses) {
  if (belongsToHooks(Where) ||
      (Uses == x86::Use::Read && Size == sizeof(Address) && isCurrentStream(Where)))
    return;
  if (Uses != x86::Use::Write)
    willRead(pointerTo(Where), Size);
  if (Uses != x86::Use::Read)
    willWrite(pointerTo(Where), Size);
}

Address replacementOf(Address Code) {
  if (image().Translatable.contains(Code)) {
    Address Copy = Translations->translate(Code);
    if (Copy == 0)
      leaveToMaster("runs too much code of other libraries");
    return Copy;
  }
  if (Code == Address(specc_enter_v1))
    return Address(declineBlock);
  for (auto Guard : {Address(specc_enter_library), Address(specc_leave_library)})
    if (Code == Guard)
      return Address(doNothing);

  // Off the task's stack, which a jump abandons.
  static std::string Why;
  Why = "calls a library that needs the loader, or the C library's own state";
  if (image().CLibrary.contains(Code))
    for (const Import &Each : functionImports())
      if (Each.target() == Code) {
        if (Address Native = nativeFor(Each.Name, Code))
          return Native;
        Why = "calls a library that calls " + std::string(Each.Name);
      }
  leaveToMaster(Why.c_str());
}

} // namespace

extern "C" __attribute__((used)) void specc_serve_request(const SavedRegisters &Saved) {
  auto Asked = std::bit_cast<Request>(uint32_t(Saved.Pushed));
  switch (Asked.What) {
  case Request::Access:
    return track(Saved.Rcx, Asked.Size, Asked.Uses);
  case Request::Copy:
  case Request::Fill: {
    size_t Size = Asked.Size * (Asked.Repeats ? std::min(Saved.Rcx, TiB) : 1);
    if (Asked.What == Request::Copy)
      willRead(pointerTo(Saved.Rsi), Size);
    return willWrite(pointerTo(Saved.Rdi), Size);
  }
  case Request::Resolve: {
    KeepErrno Keep;
    return Translations->resolve(replacementOf(Translations->wanted()));
  }
  case Request::Refuse:
    leaveToMaster("calls a library that makes a system call, or has thread-locals or unusual code");
  case Request::LeaveStack:
  case Request::LeaveCode:
    leaveToMaster("calls a library that changes stacks or return addresses");
  }
}

} // namespace specc

using namespace specc;

void *specc_translate(void *Function) {
  // Only a clone has the master's libraries, at the same addresses.
  if (!CurrentTask->Memory.isInClone())
    leaveToMaster("calls another library, away from the master's host");
  // There, a test that assumes a low address would neither fault nor find the shadow.
  if (CurrentTask->Memory.overlaps({layout::ShadowSize, layout::Reserved.Begin}))
    leaveToMaster("calls another library, in a program that has memory between 16 and 64 TiB");
  if (KeepErrno Keep; !Translations) {
    if (!canPreserveRegisters() || !mapMemory(layout::Translations, Access::Code))
      leaveToMaster("calls another library, whose code this machine cannot translate");
    Translations = new Translator(Address(specc_request_entry));
    CurrentTask->MendsFault = [](Address At) { return Translations->mendTest(At); };
  }
  return pointerTo(Translations->entryFor(addressOf(Function)));
}
