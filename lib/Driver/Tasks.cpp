#include "Driver/Tasks.h"

#include "Driver/Clang.h"
#include "Frontend/Agreement.h"
#include "Hooks/Statics.h"
#include "Rewrite/Sources.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace specc {
namespace {

/// Safe as a file's name, and unlike the stem of any earlier file.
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
  for (;;) {
    GeneratedFile Slave = generateSlave(Source.Text, *Outline, Result.Whole);
    std::vector<CompileError> Errors;
    auto CheckTasks = [&](clang::ASTContext &Tree) {
      for (Span Odd : findDisagreements(Tree, [&](unsigned At) { return Slave.originOf(At); }))
        Errors.push_back({"", Odd.Begin,
                          "'" + Slave.Text.substr(Odd.Begin, Odd.End - Odd.Begin) +
                              "' would mean something else"});
    };
    auto Code = compileToIR(SourceFile{Stem + ".slave.c", Slave.Text}, Source.Flags, Context,
                            Errors, CheckTasks);
    if (Code && Errors.empty()) {
      mergeStatics(*Code);
      Result.Sources.emplace_back(Stem + ".master.c",
                                  generateMaster(Source.Text, *Outline, Result.Whole).Text);
      Result.Sources.emplace_back(Stem + ".slave.c", std::move(Slave.Text));
      return Code;
    }
    bool Progress = false;
    for (const CompileError &Problem : Errors) {
      std::optional<size_t> Culprit = Slave.blockAt(Problem.Offset);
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
