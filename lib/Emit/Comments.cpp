#include "Emit/Comments.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace specc {
namespace {

struct Purpose {
  StringRef Kind;
  StringRef Text;
};

constexpr Purpose Purposes[] = {
    {"native", "It runs the block as written, on a frame that holds its variables."},
    {"stage", "It is one of the parts that may run out of order."},
    {"tracked", "A slave runs it, and the tracker hears of each first read and write."},
    {"forecast", "It computes only the values that later iterations start from."},
    {"head", "A slave runs it. It is the parallel part, and logs values for the tail."},
    {"tail", "It is the part that runs in order, on the values that the head has logged."},
    {"plain_tail", "It is the tail with no tracking, for the master."},
    {"inspector", "It only reports the addresses that the block would touch."},
    {"in_place", "It runs untracked on the master's own memory, beside work that is independent."},
    {"tiled", "It runs in place, with the nest rearranged for the caches."},
    {"wavefront", "It is a part of the loop as a wavefront, whose tiles overlap in place."},
    {"delegating", "A sub-master runs it. It is tracked, and hands out the blocks inside."},
    {"unhooked", "The master runs it. It is the block without the hooks inside."}};

/// What a name like `specc_head_7` says.
struct VersionName {
  StringRef Kind;
  unsigned BlockId = UINT_MAX;

  explicit VersionName(const Function &Code) {
    static const Regex Name("^specc_([a-z_]+)_([0-9]+)");
    if (SmallVector<StringRef> Parts; Name.match(Code.getName(), &Parts)) {
      Kind = Parts[1];
      Parts[2].getAsInteger(10, BlockId);
    }
  }
  const Purpose *purpose() const { return std::ranges::find(Purposes, Kind, &Purpose::Kind); }
};

/// The user's text must neither end the comment nor seem to begin another.
std::string asComment(StringRef Text) {
  std::string Made = "/* ";
  for (char Letter : Text) {
    if ((Letter == '/' && Made.back() == '*') || (Letter == '*' && Made.back() == '/') ||
        (Letter == '?' && Made.back() == '?'))
      Made += ' ';
    Made += Letter == '\n' ? "\n * " : std::string(1, isPrint(Letter) ? Letter : '.');
  }
  return Made + " */";
}

} // namespace

std::string commentOn(const Function &Code, const Program &Whole) {
  VersionName Derived(Code);
  std::vector<const Block *> Hooked = Whole.hooked();
  auto Found = std::ranges::find(Hooked, Derived.BlockId, &Block::Id);
  if (Found == Hooked.end()) {
    const DISubprogram *Source = Code.getSubprogram();
    return asComment(Source ? fmt::format("A copy of {}, from {}:{}.", Source->getName().str(),
                                          Source->getFilename().str(), Source->getLine())
                            : "A part of the functions that call it.");
  }
  const Block &Subject = **Found;
  std::string Kind = Derived.Kind.str();
  std::ranges::replace(Kind, '_', ' ');
  std::string Text = fmt::format("Block {}, {}: the {} at {}{}", Subject.Id, Kind,
                                 Subject.Stages.empty() ? "loop" : "sequence", Subject.Begin.text(),
                                 Subject.Function.empty() ? "" : ", in " + Subject.Function);
  if (!Subject.Heading.empty())
    Text += "\n    " + Subject.Heading;
  if (Derived.purpose() != std::end(Purposes))
    Text += "\n" + Derived.purpose()->Text.str();
  if (Derived.Kind != "native")
    return asComment(Text);
  for (const Slot &Each : Subject.Frame)
    if (Each.How != Passing::Private)
      Text += fmt::format("\nAt byte {} of the frame: {}{}", Each.Offset,
                          Each.How == Passing::ByAddress ? "&" : "", Each.Name);
  for (const CarriedValue &Each : Subject.How.Values)
    Text += fmt::format("\n'{}' is {}.", Each.Name, describe(Each.How));
  return asComment(Text);
}

void sortForReading(decltype(PrintedCode::Functions) &Functions) {
  std::ranges::stable_sort(Functions, {}, [](const auto &Each) {
    VersionName Derived(*Each.first);
    return std::pair(Derived.BlockId, Derived.purpose());
  });
}

} // namespace specc
