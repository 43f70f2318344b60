#include "Driver/Source/Ingredients.h"

#include "Driver/LinkInputs.h"

#include <clang/Driver/Options.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;
using namespace clang::driver::options;

namespace specc {
namespace {

/// The user's own archives are left out: their members are compiled again, or are foreign.
Words linkFlagsOf(const Options &Command) {
  unsigned MissingAt = 0;
  unsigned MissingCount = 0;
  std::vector<const char *> Line = pointersTo(Command.ForClang);
  opt::InputArgList Parsed = clang::driver::getDriverOptTable().ParseArgs(
      Line, MissingAt, MissingCount, opt::Visibility(ClangOption));
  opt::ArgStringList Kept;
  for (const opt::Arg *Each : Parsed.filtered(OPT_l, OPT_Wl_COMMA, OPT_Xlinker, OPT_z, OPT_u,
                                              OPT_pthread, OPT_rdynamic, OPT_static, OPT_fopenmp)) {
    auto HasArchive = [&](const std::string &Folder) {
      return sys::fs::exists(Folder + "/lib" + Each->getValue() + ".a") &&
             !sys::fs::exists(Folder + "/lib" + Each->getValue() + ".so");
    };
    if (!Each->getOption().matches(OPT_l) || none_of(Parsed.getAllArgValues(OPT_L), HasArchive))
      Each->render(Parsed, Kept);
  }
  return {Kept.begin(), Kept.end()};
}

} // namespace

Expected<Ingredients> gatherIngredients(LinkCommand Link, const Options &Command,
                                        const ScratchFolder &Scratch) {
  if (Error Problem = Link.expandResponseFiles())
    return Problem;
  Expected<TracedLink> Traced = traceLink(Link, Scratch);
  if (!Traced)
    return Traced.takeError();
  Ingredients Found{.LinkFlags = linkFlagsOf(Command)};
  for (LinkInput &Each : Traced->Inputs) {
    std::string Name = sys::path::filename(Each.Origin).str();
    // A library that `-l` finds here is taken to be found there too.
    bool IsInstalled = Each.What == LinkInput::Kind::SharedLibrary
                           ? !is_contained(Command.Inputs, Each.Origin)
                           : Each.IsMember && StringRef(Each.Origin).starts_with("/usr/");
    if (Each.Carried)
      Found.Units.push_back(std::move(*Each.Carried));
    else if (!Each.IsSystem && !IsInstalled && !is_contained(Found.Foreign, Name))
      Found.Foreign.push_back(Name);
  }
  return Found;
}

} // namespace specc
