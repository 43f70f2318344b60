#include "Report/Events.h"
#include "Report/ReportPage.h"
#include "Report/Summary.h"
#include "Trace/Recording.h"
#include "Trace/Tool.h"

#include <llvm/Support/FileSystem.h>

using namespace llvm;
using namespace specc::trace;

int main(int Count, char **Arguments) {
  cl::OptionCategory Options("Options");
  cl::opt<bool> Runs("run", cl::desc("Run and trace the program that follows '--'"),
                     cl::cat(Options));
  cl::opt<std::string> Page("o", cl::desc("Write the report as one HTML page"),
                            cl::value_desc("FILE"), cl::cat(Options));
  cl::opt<std::string> Json("json", cl::desc("Write the account and the findings as JSON"),
                            cl::value_desc("FILE"), cl::cat(Options));
  cl::opt<std::string> Events("chrome-trace", cl::desc("Write the timeline as JSON for Perfetto"),
                              cl::value_desc("FILE"), cl::cat(Options));
  cl::opt<std::string> Kept("keep-trace", cl::desc("With --run: keep the trace"),
                            cl::value_desc("FILE"), cl::cat(Options));
  cl::list<std::string> Folders("sources", cl::desc("The folder in which the program was compiled"),
                                cl::value_desc("DIR"), cl::cat(Options));

  // The program's words are kept from the parser, which would expand those that begin with '@'.
  char **End = Arguments + Count;
  char **Dashes = std::find(Arguments, End, StringRef("--"));
  if (std::none_of(Arguments, Dashes, [](StringRef Word) { return Word.ltrim('-') == "run"; }))
    Dashes = End;
  Recording Made;
  auto Obtain = [&](StringRef Path) -> Expected<Trace> {
    if (!Runs)
      return Kept.empty() ? readNamedTrace(Path) : createStringError("--keep-trace needs --run");
    if (!Path.empty() || End - Dashes < 2)
      return createStringError("usage: specc-report --run [OPTIONS] -- PROGRAM [ARGS]");
    for (const std::string &Output : std::initializer_list<std::string>{Page, Json, Events, Kept})
      if (std::any_of(Dashes, End, [&](char *Word) { return sys::fs::equivalent(Word, Output); }))
        return createStringError("the output '" + Output + "' is part of the command");
    return recordTrace(Dashes + 1, Made);
  };

  auto Report = [&](const Trace &Run) -> Error {
    Study Results(Run, {Folders.begin(), Folders.end()});
    // The program's standard output stays its own.
    if (Runs || (Page != "-" && Json != "-" && Events != "-"))
      (Runs ? errs() : outs()) << summarize(Results);
    auto Write = [](const std::string &Path, function_ref<Expected<std::string>()> Render) {
      if (Path.empty())
        return static_cast<Error>(Error::success());
      Expected<std::string> Text = Render();
      return Text ? save(Path, *Text) : Text.takeError();
    };
    if (Error Problem = Write(Page, [&] { return renderPage(Results); }))
      return Problem;
    if (Error Problem = Write(Json, [&] { return renderJson(Results); }))
      return Problem;
    if (Error Problem = Write(Events, [&] { return renderEvents(Run); }))
      return Problem;
    std::error_code Problem =
        Kept.empty() ? std::error_code() : sys::fs::copy_file(Made.Path, Kept);
    return Problem ? createFileError(Kept, Problem) : Error::success();
  };

  int Status = runTool(int(Dashes - Arguments), Arguments,
                       "Says where a run's time went, what limits it, and what to change.\n",
                       Options, Report, Obtain);
  if (Status == 0 && !Made.Path.empty())
    std::ignore = sys::fs::remove(Made.Path);
  else if (!Made.Path.empty())
    fprintf(stderr, "The trace is kept in %s\n", Made.Path.c_str());
  return Made.Status != 0 ? Made.Status : Status;
}
