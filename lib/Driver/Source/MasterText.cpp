#include "Driver/Source/MasterText.h"

#include "Rewrite/Sources.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace specc {

std::optional<Span> MasterText::placeOf(Span Part) const {
  if (Found.Tokens.size() != Written.TokenCount)
    return std::nullopt;
  auto NumberAt = [&](unsigned Offset) {
    return unsigned(std::ranges::lower_bound(Found.Tokens, Offset, {}, &Span::Begin) -
                    Found.Tokens.begin());
  };
  unsigned First = NumberAt(Part.Begin);
  unsigned End = NumberAt(Part.End);
  auto Place = [&](unsigned Number) {
    auto Known = Written.Places.find(Number);
    return Known == Written.Places.end() ? Span() : Known->second;
  };
  // The tokens of one macro call all have its place, or a part of it.
  auto SharesPlace = [&](unsigned Number) {
    return !Place(Number).empty() && Place(Number - 1).End > Place(Number).Begin;
  };
  if (First == End || Place(First).empty() || Place(End - 1).empty() || SharesPlace(First) ||
      SharesPlace(End))
    return std::nullopt;
  return Span{Place(First).Begin, Place(End - 1).End};
}

std::optional<std::string> MasterText::spell(Span Part) const {
  std::optional<Span> Place = placeOf(Part);
  if (!Place)
    return std::nullopt;
  std::string Text = StringRef(Written.Files.front().Text).slice(Place->Begin, Place->End).str();
  bool NeedsItsLines = any_of(ArrayRef<StringRef>{"#", "//", "\\", "__COUNTER__"},
                              [&](StringRef Each) { return StringRef(Text).contains(Each); });
  return NeedsItsLines ? std::nullopt : std::optional(Text);
}

/// What follows keeps its line's number.
std::string MasterText::onLinesOfItsOwn(StringRef Text, unsigned Offset) const {
  static const Regex Renumbers("^[ \t]*#[ \t]*(line|[0-9])", Regex::Newline);
  StringRef Whole = Written.Files.front().Text;
  if (Renumbers.match(Whole) || Whole.count('\r') != Whole.count("\r\n"))
    return join(split(Text, '\n'), " ") + " ";
  StringRef Before = Whole.take_front(Offset);
  StringRef Line = Before.substr(Before.rfind('\n') + 1);
  std::string Indent = Line.take_front(Line.size() - Line.ltrim().size()).str();
  return fmt::format("\n#line {0}\n{1}{2}\n#line {0}\n{1}", Before.count('\n') + 1, Indent,
                     join(split(Text, '\n'), "\n" + Indent));
}

bool MasterText::addHook(const FileOutline &File, const LoopOutline &Loop, const Program &Whole,
                         bool Finishes) {
  bool IsRewritten = any_of(Found.Functions, [&](const FunctionDefinition &Function) {
    return Function.Body.contains(Loop.Whole.Begin) &&
           any_of(Found.Added, [&](Span Each) { return Function.Body.contains(Each.Begin); });
  });
  std::optional<Span> Place = placeOf(Loop.Whole);
  if (!Place || IsRewritten || !Loop.Hints.empty())
    return false;
  std::optional<std::string> Hook =
      generateHook(File, Loop, Whole, [&](Span Part) { return spell(Part); });
  if (!Hook)
    return false;
  std::string Label = fmt::format("specc_done_{}", Whole.Blocks[Loop.Block].Id);
  if (std::string Jump = "goto " + Label; !Finishes) // Its function may end there, with no value.
    Hook->replace(Hook->rfind(Jump), Jump.size(), "__builtin_unreachable()");
  std::string Call = "SPECC_HOOK(" + *Hook + ")";
  if (Loop.Parenthesis == 0) {
    Edits.push_back({{Place->Begin, Place->Begin}, "{" + onLinesOfItsOwn(Call, Place->Begin)});
  } else {
    std::optional<Span> Opening = placeOf({Loop.Whole.Begin, Loop.Parenthesis + 1});
    std::optional<Span> Clause = placeOf({Loop.Whole.Begin, Loop.HookAt});
    if (!Opening || !Clause)
      return false;
    size_t Lines =
        StringRef(Written.Files.front().Text).slice(Opening->Begin, Opening->End).count('\n');
    Edits.push_back({*Opening, "{ " + std::string(Lines, '\n')});
    Edits.push_back({{Clause->End, Clause->End}, onLinesOfItsOwn(Call, Clause->End) + "for (;"});
  }
  Edits.push_back(
      {{Place->End, Place->End}, Finishes ? " " + Label + ":; }" : " }", -1 - long(Place->Begin)});
  return true;
}

bool MasterText::canForward(const FunctionDefinition &Function) const {
  return Function.CanForward && placeOf({Function.Body.Begin, Function.Body.Begin + 1}) &&
         placeOf(Function.Body);
}

/// The old body stays a block of its own, since it may begin with declarations or pragmas.
void MasterText::forward(const FunctionDefinition &Function, const std::string &Symbol) {
  Span Body = *placeOf(Function.Body);
  Edits.push_back(
      {{Body.Begin, Body.Begin},
       fmt::format("{{ SPECC_FORWARD{}({}, {}, ({})) ", Function.ReturnsValue ? "" : "_VOID",
                   Function.Name, Symbol, join(Function.Parameters, ", "))});
  Edits.push_back({{Body.End, Body.End}, " }", -1});
}

bool MasterText::share(const LocalStatic &Variable, const std::string &Symbol) {
  std::optional<Span> Place = placeOf(Variable.End);
  if (!Place)
    return false;
  Edits.push_back({{Place->End, Place->End}, fmt::format(" SPECC_LABEL({})", Symbol)});
  Epilogue += fmt::format("SPECC_SHARE_LOCAL({}, {})\n",
                          StringRef(Variable.Name).split('.').first.str(), Symbol);
  return true;
}

void MasterText::share(const std::string &Name, bool IsThreadLocal, const std::string &Symbol) {
  Epilogue += fmt::format("SPECC_SHARE{}({}, {})\n", IsThreadLocal ? "_THREAD" : "", Name, Symbol);
}

std::string MasterText::text() const {
  std::vector<Edit> Sorted = Edits;
  std::ranges::stable_sort(
      Sorted, {}, [](const Edit &Each) { return std::pair(Each.Replaced.Begin, Each.Order); });
  StringRef Original = Written.Files.front().Text;
  std::string Made;
  unsigned Copied = 0;
  for (const Edit &Each : Sorted)
    Made += Original.slice(std::exchange(Copied, Each.Replaced.End), Each.Replaced.Begin).str() +
            Each.Text;
  Made += Original.substr(Copied);
  if (!Epilogue.empty())
    Made +=
        "\n\n/* The names by which the derived versions know what is static here. */\n" + Epilogue;
  return Made;
}

} // namespace specc
