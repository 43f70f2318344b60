#include "Frontend/Settings.h"

#include <clang/AST/Attr.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

using namespace clang;

namespace specc {
namespace {

bool isPragma(StringRef Line, StringRef Names) {
  return Line.ltrim().starts_with("#") &&
         llvm::Regex(fmt::format("^[ \t]*#[ \t]*pragma[ \t]+({})", Names.str())).match(Line);
}

constexpr StringRef FloatPragmas = "STDC|clang[ \t]+fp|float_control";
constexpr StringRef StatementPragmas = "clang[ \t]+loop|(GCC[ \t]+)?(no)?unroll|omp";

/// With FMA, `a * b + c` rounds once and not twice.
bool mayFuse(StringRef Target) {
  return Target.contains("fma") || Target.contains("arch=") || Target.contains("avx512") ||
         Target.contains("avx10");
}

} // namespace

FunctionSettings::FunctionSettings(const Syntax &Source, const FunctionDecl &Function)
    : Source(Source), Function(Function) {
  findRecords(&Function);
  for (StringRef Line : llvm::split(Source.text(Source.spanOf(Function.getBody())), '\n')) {
    if (!isPragma(Line, ".") || isPragma(Line, FloatPragmas) || isPragma(Line, StatementPragmas))
      continue;
    auto Begin = unsigned(Line.begin() - Source.text().begin());
    bool Packs = isPragma(Line, "pack");
    ChangesPacking |= Packs;
    Lasting.push_back({Mention::Kind::Settled,
                       {Begin, Begin + unsigned(Line.size())},
                       0,
                       Packs ? fmt::format("#pragma pack({})", packingAt(Begin)) : "",
                       {}});
  }
}

void FunctionSettings::findRecords(const DeclContext *Owner) {
  for (const Decl *Each : Owner->decls())
    if (const auto *Record = dyn_cast<RecordDecl>(Each);
        Record && Record->isThisDeclarationADefinition()) {
      const auto *Packing = Record->getAttr<MaxFieldAlignmentAttr>();
      Packings[Source.offsetOf(Record->getBeginLoc())] =
          Packing ? Packing->getAlignment() / CHAR_BIT : 0;
      findRecords(Record);
    }
}

/// It matters only to the next record, which remembers it.
unsigned FunctionSettings::packingAt(unsigned Offset) const {
  auto Next = Packings.lower_bound(Offset);
  return Next == Packings.end() ? 0 : Next->second;
}

std::optional<Refusal> FunctionSettings::refusal() const {
  if (Function.hasAttr<OptimizeNoneAttr>())
    return Refusal{Reason::FunctionAttribute, "optnone"};
  if (Function.hasAttr<CPUSpecificAttr>())
    return Refusal{Reason::FunctionAttribute, "cpu_specific"};
  // One task serves all the clones.
  if (const auto *Clones = Function.getAttr<TargetClonesAttr>();
      Clones && llvm::any_of(Clones->featuresStrs(), mayFuse))
    return Refusal{Reason::FunctionAttribute, "target_clones, with FMA in some clones"};
  return std::nullopt;
}

Setting FunctionSettings::at(unsigned Offset, ArrayRef<const CompoundStmt *> Around) const {
  Setting Made;
  Made.FunctionEnd = Source.spanOf(Function.getBody()).End;
  Made.FunctionEndsAt = Source.locationOf(Function.getBody()->getEndLoc());
  if (ChangesPacking)
    Made.Packing = packingAt(Offset);

  llvm::raw_string_ostream Attributes(Made.Attributes);
  for (const Attr *Each : Function.attrs()) {
    const auto *Target = dyn_cast<TargetAttr>(Each);
    if (Target ? Target->isDefaultVersion()
               : !isa<FlattenAttr, NoBuiltinAttr, MinVectorWidthAttr>(Each) || Each->isImplicit())
      continue;
    Each->printPretty(Attributes, Source.context().getPrintingPolicy());
    Attributes << ' ';
  }

  for (const CompoundStmt *Scope : Around) {
    std::string Pragmas;
    Span Head{Source.offsetOf(Scope->getLBracLoc()),
              Source.offsetOf(Scope->body_front()->getBeginLoc())};
    for (StringRef Line : llvm::split(Source.text(Head), '\n'))
      if (isPragma(Line, FloatPragmas))
        Pragmas += Line.str() + "\n";
    if (!Pragmas.empty())
      Made.FloatPragmas.push_back(Pragmas);
  }
  return Made;
}

} // namespace specc
