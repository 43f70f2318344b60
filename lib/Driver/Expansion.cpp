#include "Driver/Expansion.h"

#include "Driver/Clang.h"
#include "Frontend/Gotos.h"
#include "Frontend/Pragmas.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

namespace specc {
namespace {

struct Expanded {
  std::string Text = "#include <specc/abi.h>\n";
  /// The text that each pragma put in.
  std::vector<std::pair<Span, Pragma *>> Origins;
};

Expanded apply(std::string Original, std::vector<Pragma> &Pragmas) {
  for (StringRef Line : split(Original, '\n'))
    if (pragmaIn(Line))
      std::fill_n(Original.begin() + (Line.begin() - Original.data()), Line.size(), ' ');

  // Where statements end together, that of the later pragma lies inside.
  std::vector<std::pair<const Pragma::Insertion *, Pragma *>> Edits;
  for (Pragma &Each : reverse(Pragmas))
    for (const Pragma::Insertion &Edit : Each.Insertions)
      if (Each.Problem.empty())
        Edits.emplace_back(&Edit, &Each);
  std::ranges::stable_sort(Edits, {}, [](const auto &Edit) { return Edit.first->Offset; });

  Expanded Result;
  unsigned Copied = 0;
  for (auto [Edit, Owner] : Edits) {
    Result.Text += StringRef(Original).slice(std::exchange(Copied, Edit->Offset), Edit->Offset);
    auto Begin = unsigned(Result.Text.size());
    Result.Text += Edit->Text;
    Result.Origins.push_back({{Begin, unsigned(Result.Text.size())}, Owner});
  }
  Result.Text += StringRef(Original).substr(Copied);
  return Result;
}

Expected<Unit> applyAccepted(const Unit &Source, std::vector<Pragma> &Pragmas,
                             std::vector<Span> &Added) {
  if (!StringRef(Source.Text).contains("specc") ||
      none_of(split(Source.Text, '\n'), [](StringRef Line) { return pragmaIn(Line).has_value(); }))
    return Source;
  if (!inspect(Source, [&](clang::ASTContext &Context) { Pragmas = findPragmas(Context); }).empty())
    return createStringError("its preprocessed text does not compile");

  // Clang checks the names and expressions. A pragma that it rejects is left out.
  Unit Result = Source;
  for (bool Rejected = true; std::exchange(Rejected, false);) {
    Expanded Made = apply(Source.Text, Pragmas);
    Result.Text = Made.Text;
    Added.clear();
    append_range(Added, make_first_range(Made.Origins));
    for (const CompileError &Problem : inspect(Result, [](clang::ASTContext &) {}))
      for (auto [Part, Owner] : Made.Origins)
        if (Part.contains(Problem.Offset) && Owner->Problem.empty()) {
          Owner->Problem = Problem.Message;
          Rejected = true;
        }
  }
  return Result;
}

} // namespace

Expected<Unit> expandPragmas(const Unit &Source, std::vector<Span> &Added) {
  std::vector<Pragma> Pragmas;
  return applyAccepted(Source, Pragmas, Added);
}

void expandJumps(Unit &Source) {
  std::string Structured;
  if (mayLoopWithGoto(Source.Text) &&
      inspect(Source, [&](clang::ASTContext &Tree) { Structured = structureGotos(Tree); }).empty())
    Source.Text = std::move(Structured);
}

Expected<Unit> expand(const Unit &Source) {
  std::vector<Pragma> Pragmas;
  std::vector<Span> Added;
  Expected<Unit> Result = applyAccepted(Source, Pragmas, Added);
  for (const Pragma &Each : Pragmas)
    if (!Each.Problem.empty())
      WithColor::warning(errs(), Each.Where.text() + ":" + std::to_string(Each.Where.Column))
          << "#pragma specc is ignored: " << Each.Problem << "\n";
  if (Result)
    expandJumps(*Result);
  return Result;
}

} // namespace specc
