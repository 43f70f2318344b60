#include "Driver/Reports.h"

#include "Graph/Dot.h"
#include "Graph/Json.h"

#include <fmt/format.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

namespace specc {
namespace {

void printRemarks(const Program &Whole, const Options &Command) {
  for (const Block &Subject : Whole.Blocks)
    if (Subject.isParallel() ? Command.RemarkPassed
                             : Command.RemarkMissed && Subject.Kind == BlockKind::Loop)
      WithColor::remark(errs(), fmt::format("{}:{}", Subject.Begin.text(), Subject.Begin.Column))
          << summarize(Subject)
          << (!Subject.isParallel() ? " [-Rpass-missed=specc]\n" : " [-Rpass=specc]\n");
}

Error writeGraph(const Translation &Result, StringRef Path, const ScratchFolder &Scratch) {
  if (Path.ends_with(".json"))
    return writeFile(Path, renderJson(Result.Whole, Result.Graph));
  if (Path.ends_with(".dot"))
    return writeFile(Path, renderDot(Result.Whole, Result.Graph));
  if (Path.ends_with(".html")) {
    Expected<std::string> Page = renderPage(Result.Whole, Result.Graph);
    return Page ? writeFile(Path, *Page) : Page.takeError();
  }

  std::string Source = Scratch.path("graph.dot");
  if (Error Problem = writeFile(Source, renderDotForPicture(Result.Whole, Result.Graph)))
    return Problem;
  std::string Drawn = Scratch.path("graph.svg");
  if (Error Problem = run("dot", {"-Tsvg", "-o", Drawn, Source}, Scratch).takeError())
    return createStringError("an .svg graph needs Graphviz: " + toString(std::move(Problem)));
  Expected<std::string> Picture = readFile(Drawn);
  return Picture ? writeFile(Path, *Picture) : Picture.takeError();
}

} // namespace

bool asksForReports(const Options &Command) {
  return Command.RemarkPassed || Command.RemarkMissed || !Command.GraphFile.empty() ||
         !Command.SourceFolder.empty();
}

Error writeReports(Translation &Result, const Options &Command, const ScratchFolder &Scratch) {
  if (!Command.Function.empty()) {
    keepOnlyFunction(Command.Function, Result.Whole, Result.Graph);
    if (Result.Whole.Blocks.empty())
      return createStringError("no function '" + Command.Function +
                               "' has a loop, a branch or a call");
  }
  printRemarks(Result.Whole, Command);
  return Command.GraphFile.empty() ? Error::success()
                                   : writeGraph(Result, Command.GraphFile, Scratch);
}

} // namespace specc
