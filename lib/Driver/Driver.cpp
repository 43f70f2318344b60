#include "Driver/Driver.h"

#include "Driver/Database.h"
#include "Driver/Jobs.h"
#include "Driver/Pair.h"
#include "Driver/Preprocess.h"
#include "Driver/Reports.h"
#include "Driver/Source/Folder.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

namespace specc {
namespace {

/// For deeply nested source.
constexpr unsigned CompilerStackSize = 512 << 20;

/// A fault in specc itself must not cost the user a working program, but must fail a test.
Error settleFor(StringRef Outcome, Error Obstacle, const Options &Command) {
  bool IsFault = !Obstacle.isA<Limitation>();
  std::string Why = toString(std::move(Obstacle));
  if (IsFault && Command.ChecksItself)
    return createStringError("self-check failed: " + Why);
  WithColor::warning(errs(), "specc") << Outcome << ": " << Why << "\n";
  return Error::success();
}

template <typename Work> auto contain(Work Risky) -> decltype(Risky()) {
  std::optional<decltype(Risky())> Result;
  CrashRecoveryContext::Enable();
  CrashRecoveryContext().RunSafelyOnThread([&] { Result.emplace(Risky()); }, CompilerStackSize);
  CrashRecoveryContext::Disable();
  if (!Result)
    return createStringError("specc crashed on it");
  return std::move(*Result);
}

Expected<Translation> translateContained(const Linkage &Given, const Options &Command,
                                         const ScratchFolder &Scratch) {
  return contain([&] { return translate(Given, Command, Scratch); });
}

/// `Given` has no units if the program is sequential.
Error emitSource(Expected<Ingredients> Parts, const Linkage &Given, const Program &Ordinary,
                 const Options &Command) {
  if (!Parts)
    return Parts.takeError();
  SourceFolder Folder(std::move(*Parts), Command);
  if (!Given.Units.empty())
    if (Error Obstacle = contain([&] { return Folder.parallelize(Given, Ordinary); }))
      if (Error Problem =
              settleFor("the emitted source is sequential", std::move(Obstacle), Command))
        return Problem;
  return Folder.write();
}

Error addUnits(const Jobs &Done, const Options &Command, const ScratchFolder &Scratch) {
  for (const SourceJob &Source : Done.sources()) {
    if (!Done.succeeded(Source) || Source.Object == "-" || !sys::fs::is_regular_file(Source.Object))
      continue;
    Expected<Unit> Carried = preprocess(Source, Done, Scratch);
    if (Error Obstacle = Carried ? embed(*Carried, Source.Object, Scratch) : Carried.takeError())
      if (Error Problem = settleFor("a file's loops stay sequential", std::move(Obstacle), Command))
        return Problem;
  }
  return Error::success();
}

Expected<Pair> linkParallel(const Jobs &Done, const Options &Command, const ScratchFolder &Scratch,
                            Linkage &Given, Translation &Result) {
  if (std::optional<std::string> Option = Done.incompatibleOption())
    return make_error<Limitation>("the runtime does not work with " + *Option);
  if (Error Problem = gatherLinkage(*Done.link(), Scratch).moveInto(Given))
    return Problem;
  if (Error Problem = translateContained(Given, Command, Scratch).moveInto(Result))
    return Problem;
  Expected<std::string> Executable = linkWithRuntime(Given, Result.Objects, Scratch);
  return Executable ? Pair::parallel(std::move(*Executable)) : Executable.takeError();
}

Error parallelize(const Jobs &Done, std::string Sequential, const Options &Command,
                  const ScratchFolder &Scratch) {
  Linkage Given;
  Translation Result;
  Pair Made;
  if (Error Obstacle = linkParallel(Done, Command, Scratch, Given, Result).moveInto(Made)) {
    if (Error Problem =
            settleFor("the program is built sequentially", std::move(Obstacle), Command))
      return Problem;
    Made = Pair::sequential(std::move(Sequential));
    Given = {};
    Result = {};
  }
  if (!Command.SourceFolder.empty())
    if (Error Problem = emitSource(gatherIngredients(*Done.link(), Command, Scratch), Given,
                                   Result.Whole, Command))
      return Problem;
  if (Error Problem = writeReports(Result, Command, Scratch))
    return Problem;
  return isDevice(Command.Master) ? Error::success() : Made.write(Command);
}

Error chooseOutputs(const Jobs &Planned, Options &Command) {
  if (Planned.link())
    Command.Master = Planned.link()->Output;
  else if (!Command.Slave.empty())
    return createStringError("'" + Command.Slave +
                             "' would name a slave, but no program is linked");
  for (const std::string &Output : {Command.Master, Command.GraphFile})
    for (const std::string &Input : Command.Inputs)
      if (Input != "-" && sys::fs::is_regular_file(Output) && isSameFile(Output, Input))
        return createStringError("the output '" + Output + "' is also an input");
  return Planned.link() && !isDevice(Command.Master) ? nameSlave(Command) : Error::success();
}

/// With the size, since some file systems keep time in whole seconds.
std::pair<sys::TimePoint<>, uint64_t> stampOf(const std::string &Path) {
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status))
    return {};
  return {Status.getLastModificationTime(), Status.getSize()};
}

/// Leaves no file that make would take for the finished program, should specc be stopped.
Expected<std::string> takeAway(const std::string &Path) {
  if (isDevice(Path))
    return "";
  Expected<std::string> Contents = readFile(Path);
  std::ignore = sys::fs::remove(Path);
  return Contents;
}

Error build(Options &Command) {
  Jobs Planned(Command.ForClang);
  if (Planned.hasErrors())
    return Planned.run();
  if (Error Problem = chooseOutputs(Planned, Command))
    return Problem;
  if (Planned.onlyPrints() || Planned.linksOtherwise() ||
      (!Planned.link() && Planned.sources().empty()))
    return Planned.run();

  ScratchFolder Scratch;
  if (Error Problem = Scratch.create())
    return Problem;
  if (Error Problem = Planned.keepPipedSources(Scratch))
    return Problem;
  auto AddUnits = [&] {
    return Planned.incompatibleOption() ? Error::success() : addUnits(Planned, Command, Scratch);
  };
  if (!Planned.link()) { // One file's errors do not stop the others.
    Error Failure = Planned.run();
    return joinErrors(std::move(Failure), AddUnits());
  }

  auto Before = stampOf(Command.Master);
  if (Error Failure = Planned.run())
    return Failure;
  // With `-Wl,--version`, the linker writes nothing.
  if (isDevice(Command.Master) ? !asksForReports(Command) : stampOf(Command.Master) == Before)
    return Error::success();
  Expected<std::string> Sequential = takeAway(Command.Master);
  if (Error Problem = Sequential ? AddUnits() : Sequential.takeError())
    return Problem;
  return parallelize(Planned, std::move(*Sequential), Command, Scratch);
}

Error study(const Options &Command) {
  ScratchFolder Scratch;
  if (Error Problem = Scratch.create())
    return Problem;
  Expected<Linkage> Given = gatherDatabase(Command, Scratch);
  Expected<Translation> Result =
      Given ? translateContained(*Given, Command, Scratch) : Given.takeError();
  if (!Result)
    return Result.takeError();
  if (!Command.SourceFolder.empty())
    if (Error Problem = emitSource(Ingredients{Given->Units}, *Given, Result->Whole, Command))
      return Problem;
  return writeReports(*Result, Command, Scratch);
}

} // namespace

Error execute(Options Command) {
  switch (Command.Wanted) {
  case Action::Help:
    outs() << Usage;
    return Error::success();
  case Action::Version:
    // Meson chooses its flags by the first number that it finds.
    outs() << "specc for Clang " LLVM_VERSION_STRING "\nspecc " SPECC_VERSION ", built on\n";
    return Jobs(Command.ForClang).run();
  case Action::Build:
    return build(Command);
  case Action::Study:
    return study(Command);
  }
  llvm_unreachable("unknown action");
}

} // namespace specc
