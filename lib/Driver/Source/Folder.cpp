#include "Driver/Source/Folder.h"

#include "Driver/Merging.h"
#include "Driver/Source/Derivation.h"
#include "Rewrite/Sources.h"
#include "Rewrite/Tables.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

namespace specc {
namespace {

constexpr StringRef MakefileHeading = "# Written by specc --emit-source.";

/// One word of a recipe, through a variable of make.
std::string quoteForMake(StringRef Word) {
  if (!Word.empty() && all_of(Word, [](char Letter) {
        return isAlnum(Letter) || StringRef("+,-./:=_").contains(Letter);
      }))
    return Word.str();
  std::string Quoted = "'";
  for (char Letter : Word)
    Quoted += Letter == '\''   ? "'\\''"
              : Letter == '$'  ? "$$"
              : Letter == '#'  ? "$()\\#"
              : Letter == '\n' ? "_"
                               : std::string(1, Letter);
  return Quoted + "'";
}

std::string setting(const Twine &Name, const Words &Values) {
  std::string Line = (Name + " :=").str();
  for (const std::string &Each : Values)
    Line += " " + quoteForMake(Each);
  return Line + "\n";
}

/// Without those that name a file, or that only one compiler's insides understand.
Words portableFlags(ArrayRef<std::string> Flags) {
  static const Regex Unwanted("/|^-f(no-)?(lto|pi[ce]|PI[CE]|color-|diagnostics-)");
  Words Kept;
  for (; !Flags.empty(); Flags = Flags.drop_front())
    if (is_contained({"-Xclang", "-mllvm", "-B"}, Flags.front()) && Flags.size() > 1)
      Flags = Flags.drop_front();
    else if (!Unwanted.match(Flags.front()))
      Kept.push_back(Flags.front());
  return Kept;
}

/// What the others ask for is in the printed code already.
Words flagsForVersions(const Words &Flags) {
  static const Regex Wanted("^-([Ogm]|f(no-)?(builtin|.*math|signed-zeros|omit-frame|cf-prot))");
  Words Kept = portableFlags(Flags);
  std::erase_if(Kept, [](const std::string &Each) { return !Wanted.match(Each); });
  return Kept;
}

std::string nameInLines(const OriginalFile &Given, const std::string &Home) {
  return Given.OwnName.empty() ? Home + "/" + Given.Name : Given.OwnName;
}

/// So that no path of this machine gets into `#line`, or into the tables.
std::string withShortMarkers(const Unit &Source, const std::string &Home) {
  static const Regex Marker("^(# [0-9]+ \")(.*)(\"[ 0-9]*)$");
  auto Escaped = [](StringRef Path) {
    std::string Text;
    raw_string_ostream(Text).write_escaped(Path);
    return Text;
  };
  StringMap<std::string> Names;
  for (const OriginalFile &Each : Source.Written.Files)
    Names[Escaped(Each.Path)] = Escaped(nameInLines(Each, Home));
  std::string Text;
  for (StringRef Line : split(Source.Text, '\n')) {
    SmallVector<StringRef> Parts;
    if (!Line.starts_with("# ") || !Marker.match(Line, &Parts)) {
      Text += Line;
    } else {
      StringRef Name = Parts[2].starts_with("/") ? sys::path::filename(Parts[2]) : Parts[2];
      Text += (Parts[1] + (Names.contains(Parts[2]) ? Names[Parts[2]] : Name) + Parts[3]).str();
    }
    Text += '\n';
  }
  return Text;
}

void remarkOnLosses(const DerivedSource &Derived, const Program &Ordinary) {
  auto Remark = [](const Block &Subject, StringRef Kind, StringRef Why) {
    if (!Subject.Refused)
      WithColor::remark(errs(), fmt::format("{}:{}", Subject.Begin.text(), Subject.Begin.Column))
          << Kind << " stays sequential in the emitted source: " << Why << "\n";
  };
  for (const auto &[Index, Why] : Derived.Losses)
    if (Index < Ordinary.Blocks.size())
      Remark(Ordinary.Blocks[Index], "loop", Why);
  for (const Block &Each : Ordinary.Sequences)
    if (auto Lost = Derived.LostSequences.find({Each.Begin.Line, Each.Begin.Column});
        Lost != Derived.LostSequences.end())
      Remark(Each, "sequence", Lost->second);
}

/// A file that has not changed keeps its time, so that make does not build the runtime again.
Error update(const std::string &Path, StringRef Text) {
  if (expectedToOptional(readFile(Path)) == Text)
    return Error::success();
  if (std::error_code Problem = sys::fs::create_directories(sys::path::parent_path(Path)))
    return createFileError(Path, Problem);
  return writeFile(Path, Text);
}

/// From the folder.
Expected<Words> filesUnder(const std::string &Folder) {
  Words Found;
  std::error_code Problem;
  for (sys::fs::recursive_directory_iterator Each(Folder, Problem), End; Each != End && !Problem;
       Each.increment(Problem))
    if (sys::fs::is_regular_file(Each->path()))
      Found.push_back(Each->path().substr(Folder.size() + 1));
  if (Problem)
    return createFileError(Folder, Problem);
  return Found;
}

} // namespace

SourceFolder::SourceFolder(Ingredients Given, const Options &Command)
    : Parts(std::move(Given)), Command(Command),
      MasterName(Command.Master.empty() ? "a.out" : sys::path::filename(Command.Master)),
      SlaveName(sys::path::filename(Command.Slave)) {
  if (SlaveName.empty() || SlaveName == MasterName)
    SlaveName = MasterName + "_slave";
  for (Unit &Source : Parts.Units) {
    std::string Stem = stemOf(Source);
    while (any_of(Files, [&](const File &Each) { return Each.Stem == Stem; }))
      Stem += '_';
    addOriginals(Source, Files.emplace_back(File{Stem, "specc/source"}));
  }
}

void SourceFolder::addOriginals(Unit &Source, File &Placed) {
  std::vector<OriginalFile> &Written = Source.Written.Files;
  if (Written.empty()) // Its preprocessed text is all there is, and can take no hook.
    Written.push_back({Placed.Stem + ".i", "", "", Source.Text});
  Placed.Master = Written.front().Text;
  auto TextOf = [&](const OriginalFile &Each) {
    bool NamesItself = !Each.OwnName.empty() && &Each != &Written.front();
    return (NamesItself ? "#line 1 " + quoteForC(Each.OwnName) + "\n" : "") + Each.Text;
  };
  if (any_of(Written, [&](const OriginalFile &Each) {
        auto Taken = Contents.find(Placed.Home + "/" + Each.Name);
        return Taken != Contents.end() && Taken->second != TextOf(Each);
      }))
    Placed.Home += "/" + Placed.Stem + ".d";
  for (const OriginalFile &Each : Written)
    Contents[Placed.Home + "/" + Each.Name] = TextOf(Each);
}

Error SourceFolder::parallelize(const Linkage &Given, const Program &Ordinary) {
  // The units that are merged keep their order.
  std::vector<Unit> Merged;
  std::vector<File *> Targets;
  for (const auto &[Source, Placed] : zip_equal(Parts.Units, Files))
    if (Merged.size() < Given.Units.size() && Source.Text == Given.Units[Merged.size()].Text) {
      Merged.emplace_back(Source).Text = withShortMarkers(Source, Placed.Home);
      Targets.push_back(&Placed);
    }
  if (Merged.size() != Given.Units.size())
    return createStringError("its files changed while it was linked");
  Expected<Words> Flags = sharedFlagsOf(Merged);
  Expected<DerivedSource> Derived =
      Flags ? deriveSource(Merged, Given, Command) : Flags.takeError();
  if (!Derived)
    return Derived.takeError();
  remarkOnLosses(*Derived, Ordinary);

  std::string Versions = "/* The derived versions of all files are compiled as one unit. */\n"
                         "#include \"specc/printed.h\"\n\n" +
                         Derived->Declarations + "\n";
  for (const auto &[Index, Placed] : enumerate(Targets)) {
    Placed->Master = Derived->Masters[Index];
    Placed->Versions = Derived->Versions[Index];
    Versions += fmt::format("#include \"{}.slave.c\"\n", Placed->Stem);
  }
  Contents["specc.versions.c"] = Versions;

  // Only the build knows what it has built.
  constexpr uint64_t Placeholder = ~uint64_t();
  std::string Tables = generateTables(Derived->Whole, SlaveName, Placeholder);
  std::string Digits = fmt::format(" {:#x},", Placeholder);
  Contents["specc.tables.c"] = Tables.replace(Tables.find(Digits, Tables.find("specc_program_v1")),
                                              Digits.size(), " SPECC_BUILD_ID,");

  Words Wrapped = Given.WrappedImports;
  sort(Wrapped);
  ParallelSettings = setting("PARALLEL", {"yes"}) +
                     setting("VERSION_FLAGS", flagsForVersions(*Flags)) +
                     setting("OWN_NAMES", Derived->OwnNames) + setting("WRAPPED_NAMES", Wrapped);
  return Error::success();
}

std::string SourceFolder::makefile() const {
  std::string Text = MakefileHeading.str() + " specc/rules.mk says what may be set.\n\n" +
                     setting("MASTER", {MasterName}) + setting("SLAVE", {SlaveName});
  Words Stems;
  std::string Flags;
  for (const auto &[Source, Placed] : zip_equal(Parts.Units, Files)) {
    Stems.push_back(Placed.Stem);
    Flags += setting("FLAGS_" + Placed.Stem,
                     concatenate(portableFlags(Source.Flags), Words{"-iquote", Placed.Home}));
  }
  return Text + setting("FILES", Stems) + Flags +
         setting("LIBRARIES", concatenate(Parts.Foreign, Parts.LinkFlags)) + ParallelSettings +
         "\ninclude specc/rules.mk\n";
}

Error SourceFolder::write() {
  const std::string &Folder = Command.SourceFolder;
  for (const auto &[Source, Placed] : zip_equal(Parts.Units, Files)) {
    const OriginalFile &Main = Source.Written.Files.front();
    Contents[Placed.Stem + ".master.c"] =
        fmt::format("#include \"specc/master.h\"\n{}#line 1 {}\n{}", Source.Written.Prologue,
                    quoteForC(nameInLines(Main, Placed.Home)), Placed.Master);
    Contents[Placed.Stem + ".slave.c"] =
        fmt::format("/* What specc derives from {}. This is a part of specc.versions.c. */\n{}",
                    Main.Name, Placed.Versions);
  }

  std::string Rules = "Makefile";
  if (std::optional<std::string> Old = expectedToOptional(readFile(Folder + "/" + Rules));
      Old && !Old->starts_with(MakefileHeading)) {
    Rules = "specc.mk";
    WithColor::warning(errs(), "specc") << "'" << Folder << "' has a Makefile of its own, so the "
                                        << "emitted one is 'specc.mk'\n";
  }
  Contents[Rules] = makefile();
  for (const std::string &Name : {MasterName, SlaveName})
    if (Name == "specc" || Contents.contains(Name))
      return createStringError("the emitted folder has another use for the name '" + Name + "'");
  for (const std::string &Name : Parts.Foreign)
    WithColor::warning(errs(), "specc")
        << "specc did not compile '" << Name << "', so the emitted folder needs a copy of it\n";

  Expected<Words> Fixed = filesUnder(shippedPath("folder"));
  if (!Fixed)
    return Fixed.takeError();
  for (const std::string &Name : *Fixed)
    if (Error Problem = readFile(shippedPath("folder/" + Name)).moveInto(Contents["specc/" + Name]))
      return Problem;
  // What another release left of its runtime would be compiled too.
  if (sys::fs::exists(Folder + "/specc/rules.mk"))
    for (const std::string &Name :
         expectedToOptional(filesUnder(Folder + "/specc/runtime")).value_or(Words()))
      if (!Contents.contains("specc/runtime/" + Name))
        std::ignore = sys::fs::remove(Twine(Folder) + "/specc/runtime/" + Name);
  for (const auto &[Name, Text] : Contents)
    if (Error Problem = update(fmt::format("{}/{}", Folder, Name), Text))
      return Problem;
  return Error::success();
}

} // namespace specc
