#include "Driver/Driver.h"

#include "Driver/Reports.h"

#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

namespace specc {
namespace {

/// For deeply nested source.
constexpr unsigned CompilerStackSize = 512 << 20;

struct Pair {
  std::string Master;
  std::string Slave;
};

Error forward(const Options &Command) {
  return run(ClangPath, Command.Master.empty()
                            ? Command.LinkLine
                            : concatenate(Command.LinkLine, Words{"-o", Command.Master}));
}

Error compile(const Options &Command, const ScratchFolder &Scratch) {
  if (Error Problem = forward(Command))
    return Problem;
  for (const Input &Source : Command.Inputs) {
    std::string Object =
        Command.Master.empty() ? sys::path::stem(Source.Path).str() + ".o" : Command.Master;
    if (Source.What == Input::Kind::Other || !Command.Incompatible.empty() ||
        !sys::fs::is_regular_file(Object))
      continue;
    Expected<Unit> Carried = preprocess(Source, Command, Scratch);
    if (Error Problem = Carried ? embed(*Carried, Object, Scratch) : Carried.takeError())
      return Problem;
  }
  return Error::success();
}

/// The user gets Clang's own diagnostics, tied to the original files.
Error diagnose(const Options &Command) {
  Words Sources;
  for (const Input &Each : Command.Inputs)
    if (Each.What != Input::Kind::Other)
      append_range(Sources,
                   Words{"-x", Each.What == Input::Kind::Source ? "c" : "cpp-output", Each.Path});
  if (Sources.empty())
    return Error::success();
  return run(ClangPath,
             concatenate(Command.Flags, Words{"-fsyntax-only", "-Qunused-arguments"}, Sources));
}

/// A fault in specc itself must not cost the user a working program.
Expected<Translation> translateContained(const Linkage &Given, const Options &Command,
                                         const ScratchFolder &Scratch) {
  std::optional<Expected<Translation>> Result;
  CrashRecoveryContext::Enable();
  CrashRecoveryContext().RunSafelyOnThread(
      [&] { Result.emplace(translate(Given, Command, Scratch)); }, CompilerStackSize);
  CrashRecoveryContext::Disable();
  if (!Result)
    return createStringError("specc crashed on it");
  return std::move(*Result);
}

/// Master and slave are one executable, so every address is the same in both.
Expected<Pair> linkParallel(const Options &Command, const ScratchFolder &Scratch,
                            Translation &Result) {
  if (!Command.Incompatible.empty())
    return make_error<Limitation>("the runtime does not work with " + Command.Incompatible);
  Expected<Linkage> Given = gatherLinkage(Command, Scratch);
  if (!Given)
    return Given.takeError();
  if (Error Problem = translateContained(*Given, Command, Scratch).moveInto(Result))
    return Problem;

  std::string Linked = Scratch.path("linked");
  Words Runtime{"-x",
                "none",
                shippedPath("runtime.o"),
                "-lm",
                "-no-pie",
                "-Qunused-arguments",
                "-T",
                shippedPath("program.ld"),
                "-Wl,--wrap=__libc_start_main,-z,now",
                "-o",
                Linked};
  if (Error Problem =
          run(ClangPath, concatenate(Result.Objects, Given->Rest, Runtime), Scratch.path("log")))
    return Problem;
  errs() << expectedToOptional(readFile(Scratch.path("log"))).value_or("");
  Pair Made;
  if (Error Problem = readFile(Linked).moveInto(Made.Master))
    return Problem;
  Made.Slave = Made.Master;
  size_t Role = Made.Slave.rfind(SPECC_ROLE_PREFIX "M");
  if (Role == std::string::npos)
    return createStringError("the linker dropped the runtime");
  Made.Slave[Role + StringRef(SPECC_ROLE_PREFIX).size()] = 'S';
  return Made;
}

/// With the maths library, as a parallel program has it, so that a configure probe's answer holds
/// for both.
Expected<Pair> linkSequential(const Options &Command, const ScratchFolder &Scratch) {
  std::string Linked = Scratch.path("linked");
  if (Error Problem =
          run(ClangPath, concatenate(Command.LinkLine, Words{"-w", "-lm", "-o", Linked})))
    return Problem;
  Expected<std::string> Master = readFile(Linked);
  if (!Master)
    return Master.takeError();
  return Pair{std::move(*Master), "#!/bin/sh\n# The master was built sequentially.\n"};
}

Error study(const Options &Command, const ScratchFolder &Scratch) {
  Expected<Linkage> Given = gatherDatabase(Command, Scratch);
  Expected<Translation> Result =
      Given ? translateContained(*Given, Command, Scratch) : Given.takeError();
  return Result ? writeReports(*Result, Command, Scratch) : Result.takeError();
}

Error link(const Options &Command, const ScratchFolder &Scratch) {
  if (Error Problem = diagnose(Command))
    return Problem;
  Translation Result;
  Pair Made;
  if (Error Obstacle = linkParallel(Command, Scratch, Result).moveInto(Made)) {
    bool IsFault = !Obstacle.isA<Limitation>();
    std::string Why = toString(std::move(Obstacle));
    // If the fault is the program's, Clang now says so in its own words.
    if (Error Problem = linkSequential(Command, Scratch).moveInto(Made))
      return Problem;
    if (IsFault && Command.ChecksItself)
      return createStringError("self-check failed: " + Why);
    WithColor::warning(errs(), "specc") << "the program is built sequentially: " << Why << "\n";
    Result = {};
  }
  if (Error Problem = writeReports(Result, Command, Scratch))
    return Problem;
  if (!Command.Slave.empty())
    if (Error Problem = writeFile(Command.Slave, Made.Slave, true))
      return Problem;
  Error Problem = writeFile(Command.Master, Made.Master, true);
  if (Problem && !Command.Slave.empty())
    std::ignore = sys::fs::remove(Command.Slave);
  return Problem;
}

} // namespace

Error execute(const Options &Command) {
  if (Command.Wanted == Action::Help) {
    outs() << Usage;
    return Error::success();
  }
  if (Command.Wanted == Action::Version) {
    outs() << "specc " SPECC_VERSION ", built on\n";
    outs().flush();
  }
  if (Command.Wanted == Action::Forward || Command.Wanted == Action::Version)
    return forward(Command);
  ScratchFolder Scratch;
  if (Error Problem = Scratch.create())
    return Problem;
  if (Command.Wanted == Action::Study)
    return study(Command, Scratch);
  return Command.Wanted == Action::Compile ? compile(Command, Scratch) : link(Command, Scratch);
}

} // namespace specc
