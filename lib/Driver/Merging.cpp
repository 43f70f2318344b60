#include "Driver/Merging.h"

#include "Driver/Clang.h"

#include <clang/Basic/TargetOptions.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/ADT/Hashing.h>

#include <map>

using namespace llvm;

namespace specc {
namespace {

/// What a unit's flags ask of a whole module.
struct ModuleSettings {
  /// Of those on which all units must agree.
  hash_code Fixed;
  /// For speed, and then not for size.
  std::pair<unsigned, bool> Optimization;
  /// Whether any product may be fused with any sum, and whether anything goes.
  std::pair<bool, bool> Liberties;
};

/// A project's files mostly share their flags.
class SettingsCache {
public:
  Expected<ModuleSettings> of(const Unit &Source);

private:
  std::map<Words, ModuleSettings> Known;
};

Expected<ModuleSettings> SettingsCache::of(const Unit &Source) {
  if (auto Found = Known.find(Source.Flags); Found != Known.end())
    return Found->second;
  auto Invocation = invocationOf(Source.Flags);
  if (!Invocation)
    return createFileError(Source.Name, Invocation.takeError());
  const clang::CodeGenOptions &Code = (*Invocation)->getCodeGenOpts();
  const clang::LangOptions &Language = (*Invocation)->getLangOpts();
  const clang::TargetOptions &Target = (*Invocation)->getTargetOpts();
  return Known[Source.Flags] = {
             hash_combine(Target.CodeModel, Target.LargeDataThreshold, Code.getVecLib(),
                          +Code.EmulatedTLS, +Code.StackAlignment, Code.StackProtectorGuard,
                          Code.getInlineAsmDialect(), +Language.WCharSize),
             {+Code.OptimizationLevel, Code.OptimizeSize == 0},
             {Language.getDefaultFPContractMode() == clang::LangOptions::FPM_Fast,
              Language.UnsafeFPMath != 0}};
}

bool intersects(const StringSet<> &Few, const StringSet<> &Many) {
  return any_of(Few.keys(), [&](StringRef Name) { return Many.contains(Name); });
}

/// The settings are those of the unit with `main`, or else of the first.
Error dropUnitsWithOtherSettings(std::vector<LinkInput> &Inputs) {
  const Unit *Lead = nullptr;
  for (const LinkInput &Each : Inputs)
    if (Each.Carried && (!Lead || Each.Symbols.Defined.contains("main")))
      Lead = &*Each.Carried;
  SettingsCache Settings;
  for (LinkInput &Each : Inputs) {
    if (!Each.Carried)
      continue;
    Expected<ModuleSettings> Wanted = Settings.of(*Lead);
    Expected<ModuleSettings> Own = Wanted ? Settings.of(*Each.Carried) : Wanted.takeError();
    if (!Own)
      return Own.takeError();
    if (Own->Fixed != Wanted->Fixed)
      Each.Carried.reset();
  }
  return Error::success();
}

/// The module takes the first unit's place, so a later unit overtakes the plain objects between
/// them. That would show in the order of constructors, and in which of two definitions counts.
void dropUnitsThatCannotMove(std::vector<LinkInput> &Inputs) {
  StringSet<> OvertakenSections;
  StringSet<> OvertakenNames;
  StringSet<> Strong;
  bool HasBegun = false;
  for (LinkInput &Each : Inputs) {
    if (Each.What != LinkInput::Kind::Object)
      continue;
    bool IsOverridden = false; // Possible with `-z muldefs`.
    for (StringRef Name : Each.Symbols.Defined.keys())
      IsOverridden |= !Each.Symbols.Weak.contains(Name) && !Strong.insert(Name).second;
    if (IsOverridden || intersects(Each.OrderedSections, OvertakenSections) ||
        intersects(Each.Symbols.Weak, OvertakenNames))
      Each.Carried.reset();
    HasBegun |= Each.Carried.has_value();
    if (HasBegun && !Each.Carried) {
      addAll(OvertakenSections, Each.OrderedSections);
      addAll(OvertakenNames, Each.Symbols.Weak);
    }
  }
}

} // namespace

Error dropUnmergeableUnits(std::vector<LinkInput> &Inputs, const StringSet<> &Rebound) {
  for (LinkInput &Each : Inputs)
    if (Each.Movable.empty() || intersects(Rebound, Each.Symbols.Defined))
      Each.Carried.reset();
  if (Error Problem = dropUnitsWithOtherSettings(Inputs))
    return Problem;
  dropUnitsThatCannotMove(Inputs);
  return Error::success();
}

Expected<Words> sharedFlagsOf(ArrayRef<Unit> Units) {
  SettingsCache Cache;
  std::vector<ModuleSettings> Settings;
  for (const Unit &Source : Units)
    if (Error Problem = Cache.of(Source).moveInto(Settings.emplace_back()))
      return Problem;
  auto Lead = std::ranges::max_element(Settings, {}, &ModuleSettings::Optimization);
  const Words &Flags = Units[Lead - Settings.begin()].Flags;
  // Each instruction still carries the liberties of its own unit.
  return all_of(Settings,
                [&](const ModuleSettings &Each) { return Each.Liberties == Lead->Liberties; })
             ? Flags
             : concatenate(Flags, Words{"-fno-fast-math", "-ffp-contract=on"});
}

} // namespace specc
