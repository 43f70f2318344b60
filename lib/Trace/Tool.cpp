#include "Trace/Tool.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

namespace specc::trace {

static cl::opt<std::string> TracePath(cl::Positional, cl::desc("TRACE"));

Expected<Trace> readNamedTrace(StringRef Path) {
  return Path.empty() ? createStringError("name a trace to read; see --help") : readTrace(Path);
}

int runTool(int Count, char **Arguments, const char *Purpose, cl::OptionCategory &Options,
            function_ref<Error(const Trace &)> Body, const TraceSource &Source) {
  InitLLVM Setup(Count, Arguments);
  cl::HideUnrelatedOptions(Options);
  cl::SetVersionPrinter([](raw_ostream &Stream) { Stream << "specc " SPECC_VERSION "\n"; });
  cl::ParseCommandLineOptions(Count, Arguments, Purpose);
  Expected<Trace> Run = Source(TracePath);
  Error Problem = Run ? Body(*Run) : Run.takeError();
  if (!Problem)
    return 0;
  WithColor::error(errs(), sys::path::filename(Arguments[0]))
      << toString(std::move(Problem)) << "\n";
  return 1;
}

Error save(StringRef Path, StringRef Text) {
  if (sys::fs::equivalent(Path, TracePath))
    return createStringError("the output '" + Path + "' is the trace");
  return writeToOutput(Path, [&](raw_ostream &Stream) {
    Stream << Text;
    return Error::success();
  });
}

} // namespace specc::trace
