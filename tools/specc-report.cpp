#include "Report/Findings.h"
#include "Report/Report.h"
#include "Trace/Tool.h"

using namespace llvm;
using namespace specc::trace;

int main(int Count, char **Arguments) {
  cl::OptionCategory Options("Options");
  cl::opt<std::string> Page("o", cl::desc("Write the report as one HTML page"),
                            cl::value_desc("FILE"), cl::cat(Options));
  cl::opt<std::string> Events("chrome-trace", cl::desc("Write the timeline as JSON for Perfetto"),
                              cl::value_desc("FILE"), cl::cat(Options));
  return runTool(
      Count, Arguments, "Says where a traced run's time went, and what limits it.\n", Options,
      [&](const Trace &Run) -> Error {
        if (Error Problem = Page.empty() ? Error::success() : save(Page, renderHtml(Run)))
          return Problem;
        if (Error Problem = Events.empty() ? Error::success() : save(Events, renderEvents(Run)))
          return Problem;
        if (Page != "-" && Events != "-")
          outs() << summarize(Run);
        return Error::success();
      });
}
