#include "Driver/Tasks.h"

#include "Driver/Clang.h"
#include "Rewrite/Sources.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace specc {
namespace {

/// Safe in an `#include` line, and unlike the stem of any earlier file.
std::string stemFor(const Unit &Source, const Translation &Result) {
  std::string Stem = sys::path::stem(Source.Name).str();
  std::ranges::replace_if(Stem, [](char Letter) { return !isAlnum(Letter) && Letter != '-'; }, '_');
  while (is_contained(make_first_range(Result.Sources), Stem + ".master.c"))
    Stem += '_';
  return Stem;
}

} // namespace

Expected<std::unique_ptr<Module>> compileWithTasks(const Unit &Source, LLVMContext &Context,
                                                   Translation &Result) {
  Expected<FileOutline> Outline = outline(Source, Result.Whole);
  if (!Outline)
    return Outline.takeError();
  std::string Stem = stemFor(Source, Result);
  std::string MasterName = Stem + ".master.c";
  std::string SlaveName = Stem + ".slave.c";
  for (;;) {
    GeneratedSources Made = generateSources(Source.Text, *Outline, Result.Whole, MasterName);
    std::vector<CompileError> Errors;
    if (auto Code = compileToIR({{SlaveName, Made.Slave.Text}, {MasterName, Made.Master.Text}},
                                Source.Flags, Context, Errors)) {
      Result.Sources.emplace_back(MasterName, std::move(Made.Master.Text));
      Result.Sources.emplace_back(SlaveName, std::move(Made.Slave.Text));
      return Code;
    }
    bool Progress = false;
    for (const CompileError &Problem : Errors) {
      std::optional<size_t> Culprit =
          (Problem.File == MasterName ? Made.Master : Made.Slave).blockAt(Problem.Offset);
      if (Culprit && !Result.Whole.Blocks[*Culprit].Refused) {
        Result.Whole.Blocks[*Culprit].Refused = {Reason::NotOutlined, Problem.Message};
        Progress = true;
      }
    }
    if (!Progress)
      return createStringError(Errors.empty() ? "Clang failed" : Errors.front().Message);
  }
}

} // namespace specc
