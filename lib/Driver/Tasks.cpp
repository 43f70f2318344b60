#include "Driver/Tasks.h"

#include "Driver/Clang.h"
#include "Frontend/Agreement.h"
#include "Hooks/Statics.h"
#include "Rewrite/Sources.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace specc {

Expected<std::unique_ptr<Module>> compileWithTasks(const Unit &Source, LLVMContext &Context,
                                                   Program &Whole, FileOutline &Outline) {
  if (Error Problem = outline(Source, Whole).moveInto(Outline))
    return Problem;
  for (;;) {
    GeneratedFile Slave = generateTasks(Source.Text, Outline, Whole);
    std::vector<CompileError> Errors;
    auto CheckTasks = [&](clang::ASTContext &Tree) {
      for (Span Odd : findDisagreements(Tree, [&](unsigned At) { return Slave.originOf(At); }))
        Errors.push_back({"", Odd.Begin,
                          "'" + Slave.Text.substr(Odd.Begin, Odd.End - Odd.Begin) +
                              "' would mean something else"});
    };
    auto Code = compileToIR(SourceFile{stemOf(Source) + ".slave.c", Slave.Text}, Source.Flags,
                            Context, Errors, CheckTasks);
    if (Code && Errors.empty()) {
      mergeStatics(*Code);
      return Code;
    }
    bool Progress = false;
    for (const CompileError &Problem : Errors) {
      std::optional<size_t> Culprit = Slave.blockAt(Problem.Offset);
      if (Culprit && !Whole.Blocks[*Culprit].Refused) {
        Whole.Blocks[*Culprit].Refused = {Reason::NotOutlined, Problem.Message};
        Progress = true;
      }
    }
    if (!Progress)
      return createStringError(Errors.empty() ? "Clang failed" : Errors.front().Message);
  }
}

} // namespace specc
