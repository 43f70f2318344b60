#include "Driver/Driver.h"
#include "Driver/Toolchain.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

static Error runCommandLine(SmallVector<const char *> Arguments) {
  BumpPtrAllocator Storage;
  if (Error Problem =
          cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine).expandResponseFiles(Arguments))
    return Problem;
  Expected<specc::Options> Command = specc::parseOptions(Arguments);
  return Command ? specc::execute(std::move(*Command)) : Command.takeError();
}

int main(int Count, char **Arguments) {
  InitLLVM Setup(Count, Arguments);
  Error Problem = runCommandLine({Arguments + 1, Arguments + Count});
  int Status = Problem ? 1 : 0;
  handleAllErrors(
      std::move(Problem), [&](const specc::AlreadyReported &Failure) { Status = Failure.Status; },
      [](const ErrorInfoBase &Other) {
        WithColor::error(errs(), "specc") << Other.message() << "\n";
      });
  // After a crash that was contained, LLVM's own clean-up would crash too.
  outs().flush();
  sys::Process::Exit(Status, true);
}
