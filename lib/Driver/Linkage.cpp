#include "Driver/Linkage.h"

#include "Analysis/Library.h"
#include "Driver/Bindings.h"
#include "Driver/LinkInputs.h"
#include "Driver/Merging.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace specc {
namespace {

using Kind = LinkInput::Kind;

/// The names of a link, by where they come from.
struct Names {
  /// The functions of the C library's shared objects.
  StringSet<> CLibrary;
  /// What any input defines.
  StringSet<> Defined;
  /// What the user's objects define, and what they use.
  StringSet<> Own;
  StringSet<> Used;

  explicit Names(ArrayRef<LinkInput> Inputs) {
    for (const LinkInput &Each : Inputs) {
      addAll(Defined, Each.Symbols.Defined);
      if (Each.IsSystem && Each.What == Kind::SharedLibrary)
        addAll(CLibrary, Each.Symbols.Functions);
      if (!Each.IsSystem && Each.What == Kind::Object) {
        addAll(Own, Each.Symbols.Defined);
        addAll(Used, Each.Symbols.Undefined);
      }
    }
    // Only old programs get the shared copy of a function like `pthread_atfork`.
    for (const LinkInput &Each : Inputs)
      if (Each.IsSystem && Each.What == Kind::Object)
        for (StringRef Name : Each.Symbols.Defined.keys())
          CLibrary.erase(Name);
  }
};

/// Asks about the names that the program, the runtime or a derived version may use.
Expected<Bindings> findBindings(const LinkCommand &Link, const Names &All,
                                const StringSet<> &RuntimeImports, const ScratchFolder &Scratch) {
  StringSet<> Functions;
  for (StringRef Name : All.CLibrary.keys())
    if (!All.Own.contains(Name) &&
        (All.Used.contains(Name) || RuntimeImports.contains(Name) || findLibraryFunction(Name)))
      Functions.insert(Name);
  StringSet<> Wrappable;
  for (const StringSet<> *Each : {&std::as_const(Functions), &All.Own, &All.Used, &RuntimeImports})
    for (StringRef Name : Each->keys())
      if (!All.Defined.contains(("__real_" + Name).str()) && !Name.contains('@'))
        Wrappable.insert(Name);
  return askLinker(Link, Wrappable, Functions, Scratch);
}

/// The NAME of each `--defsym NAME=VALUE`, which overrides a file's definition without a trace.
StringSet<> assignedNames(const Words &Arguments) {
  StringSet<> Assigned;
  StringRef Before;
  for (StringRef Word : Arguments) {
    StringRef Option = Word.ltrim('-');
    if (Option.consume_front("defsym=") || Before.ltrim('-') == "defsym")
      Assigned.insert(Option.split('=').first.trim());
    Before = Word;
  }
  return Assigned;
}

/// Whether the linker may lead to the program's code or data by a way that no object shows. A name
/// that no input defines is the linker's own, and one on its command line may be an entry point.
bool isSteered(const LinkCommand &Link, const Names &All, const Bindings &Bound) {
  StringRef Before;
  return !Bound.Wrapped.empty() || !Bound.Diverted.empty() ||
         any_of(All.Used.keys(),
                [&](StringRef Name) {
                  return !All.Defined.contains(Name) && Name != "_GLOBAL_OFFSET_TABLE_";
                }) ||
         any_of(Link.Arguments, [&](StringRef Word) {
           bool MayBeName = !is_contained({"-o", "-z", "-rpath"}, std::exchange(Before, Word));
           return MayBeName && All.Own.contains(Word.substr(Word.rfind('=') + 1));
         });
}

/// Fails if the runtime would get the other code too. It can evade only a wrapper.
Error noteReplacements(ArrayRef<LinkInput> Inputs, const Names &All, const Bindings &Bound,
                       Linkage &Result) {
  StringSet<> Redefined;
  for (StringRef Name : Bound.Diverted.keys())
    if (!Bound.Wrapped.contains(Name))
      Redefined.insert(Name);
  for (const LinkInput &Each : Inputs)
    if (!Each.IsSystem && !Each.Carried)
      for (StringRef Name : Each.Symbols.Defined.keys())
        // Other names that begin so are the compilers' own, as those of a static C++ library are.
        if (All.CLibrary.contains(Name) || (Each.What == Kind::Object && !Name.starts_with("_")))
          Redefined.insert(Name);
  // The runtime can use any allocator that a shared library brings.
  auto IsOtherAllocator = [&](StringRef Name) {
    return is_contained({"malloc", "calloc", "realloc", "free", "aligned_alloc", "strdup"}, Name) &&
           !Bound.Diverted.contains(Name);
  };
  for (StringRef Name : Result.RuntimeImports.keys()) {
    if (Redefined.contains(Name) && !IsOtherAllocator(Name))
      return make_error<Limitation>("it replaces the C library's '" + Name + "'");
    if (Bound.Wrapped.contains(Name))
      Result.WrappedImports.push_back(Name.str());
  }
  for (const StringSet<> *Each : {&std::as_const(Redefined), &Bound.Wrapped})
    for (StringRef Name : Each->keys())
      if (All.CLibrary.contains(Name) || findLibraryFunction(Name))
        Result.Replaced.insert(Name);
  return Error::success();
}

bool isNamedBy(StringRef Word, const LinkInput &Input) {
  StringRef File = sys::path::filename(Input.Origin);
  return Word == Input.Origin || (Word.consume_front("-l") &&
                                  (Word.consume_front(":") ? File == sys::path::filename(Word)
                                                           : File == ("lib" + Word + ".a").str()));
}

/// Names each object and member that stays, in the order of the plain link. Archives then have
/// nothing left to give, and must no longer give their units whole.
void arrangeLine(ArrayRef<LinkInput> Inputs, Linkage &Result) {
  Words &Line = Result.Rest.Arguments;
  auto Moved =
      make_filter_range(Inputs, [](const LinkInput &Each) { return !Each.Movable.empty(); });
  auto First = find_if(Line, [&](StringRef Word) { return isNamedBy(Word, *Moved.begin()); });
  if (First == Line.end()) // A script or an unusual option names its archive.
    First = find_if(Line, [](StringRef Word) { return Word.starts_with("-l"); });
  Words Arranged(Line.begin(), First);
  StringSet<> Dropped{"--whole-archive", "-whole-archive"};
  erase_if(Arranged, [&](StringRef Word) { return Dropped.contains(Word); });
  for (const LinkInput &Each : Moved) {
    Dropped.insert(Each.Movable);
    if (!Each.Carried)
      Arranged.push_back(Each.Movable);
    else if (Result.Place == 0)
      Result.Place = Arranged.size();
  }
  std::copy_if(First, Line.end(), std::back_inserter(Arranged),
               [&](StringRef Word) { return !Dropped.contains(Word); });
  Line = std::move(Arranged);
}

} // namespace

Expected<Linkage> gatherLinkage(LinkCommand Link, const ScratchFolder &Scratch) {
  for (StringRef Word : Link.Arguments)
    if (StringRef Path = Word.substr(Word.find_last_of("=@") + 1);
        sys::fs::get_file_type(Path) == sys::fs::file_type::fifo_file)
      return make_error<Limitation>("the linker cannot read '" + Path + "' twice");
  if (Error Problem = Link.expandResponseFiles())
    return Problem;
  Expected<TracedLink> Traced = traceLink(Link, Scratch);
  Expected<SymbolTable> Runtime =
      Traced ? SymbolTable::read(shippedPath("runtime.o")) : Traced.takeError();
  if (!Runtime)
    return Runtime.takeError();
  std::vector<LinkInput> &Inputs = Traced->Inputs;
  auto HasUnits = [&] {
    return any_of(Inputs, [](const LinkInput &Each) { return Each.Carried.has_value(); });
  };
  if (!HasUnits())
    return make_error<Limitation>("none of its files is C source or an object from specc -c");
  Names All(Inputs);
  if (!All.CLibrary.contains("__libc_start_main"))
    return make_error<Limitation>("the runtime needs the system's shared C library");

  Expected<Bindings> Bound = findBindings(Link, All, Runtime->Undefined, Scratch);
  if (!Bound)
    return Bound.takeError();
  StringSet<> Rebound = assignedNames(Link.Arguments);
  addAll(Rebound, Bound->Wrapped);
  if (Error Problem = dropUnmergeableUnits(Inputs, Rebound))
    return Problem;
  if (!HasUnits())
    return make_error<Limitation>("the linker's options or scripts tie down each of its C files");

  Linkage Result{.Rest = Link,
                 .Exported = std::move(Traced->Exported),
                 .RuntimeImports = std::move(Runtime->Undefined),
                 .Opaque = isSteered(Link, All, *Bound)};
  if (Error Problem = noteReplacements(Inputs, All, *Bound, Result))
    return Problem;
  arrangeLine(Inputs, Result);
  for (LinkInput &Each : Inputs) {
    if (Each.Carried) {
      Result.Units.push_back(std::move(*Each.Carried));
    } else if (!Each.IsSystem) {
      addAll(Result.ForeignNames, Each.Symbols.Defined);
      addAll(Result.ForeignNames, Each.Symbols.Undefined);
      Result.Opaque |= Each.What == Kind::Bitcode;
      Result.UsesSharedLibraries |= Each.What == Kind::SharedLibrary;
    }
  }
  return Result;
}

Expected<std::string> linkWithRuntime(const Linkage &Given, const Words &Objects,
                                      const ScratchFolder &Scratch) {
  std::string Runtime = shippedPath("runtime.o");
  if (!Given.WrappedImports.empty()) { // The program's wrappers must see the program's calls alone.
    Words Arguments{std::exchange(Runtime, Scratch.path("runtime.o")), Runtime};
    for (const std::string &Name : Given.WrappedImports)
      Arguments.push_back(("--redefine-sym=" + Twine(Name) + "=__real_" + Name).str());
    if (Error Problem = run(ObjcopyPath, Arguments, Scratch).takeError())
      return Problem;
  }
  LinkCommand Link = Given.Rest;
  Link.Arguments.insert(Link.Arguments.begin() + Given.Place, Objects.begin(), Objects.end());
  Link.addBeforeSystemLibraries({Runtime});
  std::string Output = Scratch.path("linked");
  Words Further{"-no-pie", "--wrap=__libc_start_main", "-z", "now", "-z", "relro"};
  if (Error Problem = Link.linkTo(Output, Further, Scratch).takeError())
    return Problem;
  return readFile(Output);
}

} // namespace specc
