#include "Driver/Options.h"

#include <clang/Driver/Options.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include <filesystem>

using namespace clang::driver::options;
using llvm::StringRef;
using llvm::opt::Arg;

namespace specc {

const char *const Usage = R"(usage: specc [options] FILE... -o MASTER [SLAVE]

Builds a C program that runs in parallel and prints what it would print
sequentially. Run MASTER as you would run the program.

  --emit-source=DIR      keep the generated C
  --emit-graph=FILE      write the block graph as .dot, .svg or .json
  --verify               build a slow pair that checks specc's proofs as it runs
  -Rpass=specc           say which blocks can run in parallel, and how
  -Rpass-missed=specc    say why the others cannot
  --function=NAME        limit remarks and the graph to one function
  --compile-commands=FILE
                         build nothing; report on the C files of a compile_commands.json
  --effort=N             plan N times as much of a large program (default 1)

Other options are Clang's. Without -O, specc acts as if given -O2.
)";

namespace {

/// Code that gcc 12 accepts with warnings builds here too.
const char *const Defaults[] = {"-O2",
                                "-Wno-error=implicit-function-declaration",
                                "-Wno-error=implicit-int",
                                "-Wno-error=int-conversion",
                                "-Wno-error=return-mismatch",
                                "-Wno-error=return-type",
                                "-Wno-error=incompatible-function-pointer-types"};

llvm::Error fail(const llvm::Twine &Message) { return llvm::createStringError(Message); }

template <typename... Ids> bool isAnyOf(const Arg &Given, Ids... Wanted) {
  return (Given.getOption().matches(Wanted) || ...);
}

bool hasInputExtension(StringRef Path) {
  return llvm::is_contained({".c", ".i", ".s", ".S", ".o", ".a", ".so"},
                            llvm::sys::path::extension(Path));
}

/// Takes out what Clang would not understand.
llvm::Expected<std::vector<const char *>> takeOwnOptions(llvm::ArrayRef<const char *> Arguments,
                                                         Options &Result) {
  std::vector<const char *> Rest(std::begin(Defaults), std::end(Defaults));
  for (StringRef Word : Arguments) {
    if (llvm::is_contained(
            {"--emit-source", "--emit-graph", "--function", "--compile-commands", "--effort"},
            Word.rtrim('=')))
      return fail("'" + Word + "' needs a value, as in " + Word.rtrim('=') + "=VALUE");
    if (Word.consume_front("--emit-source=")) {
      Result.SourceFolder = Word;
    } else if (Word.consume_front("--emit-graph=")) {
      if (!llvm::is_contained({".dot", ".svg", ".json"}, llvm::sys::path::extension(Word)))
        return fail("the graph's name must end in .dot, .svg or .json: '" + Word + "'");
      Result.GraphFile = Word;
    } else if (Word.consume_front("--function=")) {
      Result.Function = Word;
    } else if (Word.consume_front("--compile-commands=")) {
      Result.Database = Word;
    } else if (Word.consume_front("--effort=")) {
      if (Word.getAsInteger(10, Result.Effort) || Result.Effort == 0)
        return fail("--effort must be a number from 1 up, not '" + Word + "'");
    } else if (Word == "--verify") {
      Result.Verifies = true;
    } else if (Word == "-Rpass=specc") {
      Result.RemarkPassed = true;
    } else if (Word == "-Rpass-missed=specc") {
      Result.RemarkMissed = true;
    } else {
      Rest.push_back(Word.data());
    }
  }
  return Rest;
}

Input::Kind kindOf(StringRef Path, StringRef Language) {
  StringRef Extension = llvm::sys::path::extension(Path);
  if (Path == "-") // It cannot be read twice.
    return Input::Kind::Other;
  if (Language == "c" || (Language == "none" && Extension == ".c"))
    return Input::Kind::Source;
  if (Language == "cpp-output" || (Language == "none" && Extension == ".i"))
    return Input::Kind::Preprocessed;
  return Input::Kind::Other;
}

void noteLinkerWord(StringRef Word, Options &Result) {
  StringRef Name = Word.ltrim('-').split('=').first;
  if (!Word.starts_with("-") || Name.starts_with("l"))
    Result.LinksLibraries |= Word.starts_with("-") || hasInputExtension(Word);
  else if (Name == "E" || Name == "export-dynamic")
    Result.ExportsNames = true;
  else if (!llvm::is_contained({"z", "s", "O1", "O2", "rpath", "rpath-link", "as-needed",
                                "no-as-needed", "gc-sections", "build-id", "sort-common",
                                "start-group", "end-group", "dependency-file", "no-undefined",
                                "Bstatic", "Bdynamic"},
                               Name))
    Result.SteersLinker = true;
}

void noteFlag(const Arg &Given, const Words &Spelling, Options &Result) {
  if (isAnyOf(Given, OPT_help))
    Result.Wanted = Action::Help;
  else if (isAnyOf(Given, OPT__version))
    Result.Wanted = Action::Version;
  else if (isAnyOf(Given, OPT_E, OPT_S, OPT_M, OPT_MM, OPT_fsyntax_only, OPT_shared, OPT_r,
                   OPT_emit_llvm, OPT__HASH_HASH_HASH) ||
           Given.getSpelling().contains("-print-") || Given.getSpelling().starts_with("-dump"))
    Result.Wanted = Action::Forward;
  else if (isAnyOf(Given, OPT_c) && Result.Wanted == Action::Link)
    Result.Wanted = Action::Compile;

  if (isAnyOf(Given, OPT_static, OPT_static_pie, OPT_nostdlib, OPT_nostartfiles, OPT_m32, OPT_mx32,
              OPT_fsanitize_EQ, OPT_fopenmp, OPT_fopenmp_EQ, OPT_coverage, OPT_pg,
              OPT_fprofile_arcs, OPT_fprofile_generate, OPT_fprofile_instr_generate,
              OPT_finstrument_functions, OPT_flto_EQ))
    Result.Incompatible = Spelling.front();
  Result.LinksLibraries |=
      isAnyOf(Given, OPT_l) &&
      !llvm::is_contained({"m", "c", "dl", "pthread", "rt"}, StringRef(Given.getValue()));
  Result.ExportsNames |= isAnyOf(Given, OPT_rdynamic);
  Result.SteersLinker |= isAnyOf(Given, OPT_T, OPT_u);
  if (isAnyOf(Given, OPT_Wl_COMMA, OPT_Xlinker))
    for (StringRef Word : Given.getValues())
      noteLinkerWord(Word, Result);

  if (isAnyOf(Given, OPT_c, OPT_x) || Given.getOption().hasFlag(LinkerInput))
    return;
  llvm::append_range(Result.Flags, Spelling);
  if (!isAnyOf(Given, OPT_Preprocessor_Group, OPT_Link_Group, OPT_Diag_Group, OPT_v,
               OPT_save_temps_EQ, OPT_gsplit_dwarf, OPT_fno_plt))
    llvm::append_range(Result.CodeFlags, Spelling);
}

bool isSameFile(const std::string &Left, const std::string &Right) {
  std::error_code Ignored;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(Left, Ignored), Ignored) ==
             std::filesystem::weakly_canonical(std::filesystem::absolute(Right, Ignored),
                                               Ignored) ||
         llvm::sys::fs::equivalent(Left, Right);
}

llvm::Error chooseOutputs(Options &Result) {
  if (Result.Wanted != Action::Link && !Result.Slave.empty())
    return fail("'" + Result.Slave + "' would name a slave, but nothing is linked");
  if (Result.Wanted == Action::Link) {
    for (const Input &Each : Result.Inputs)
      if (Each.What == Input::Kind::Other &&
          llvm::is_contained({".cpp", ".cc", ".cxx", ".C"}, llvm::sys::path::extension(Each.Path)))
        return fail("'" + Each.Path +
                    "' is C++; compile it with -c, and link its object with -lstdc++");
    if (Result.Master.empty())
      Result.Master = "a.out";
    StringRef Stem = Result.Master;
    Stem.consume_back("_master");
    if (Result.Slave.empty() && Result.Master != "/dev/null")
      Result.Slave = (Stem + "_slave").str();
    if (isSameFile(Result.Master, Result.Slave))
      return fail("the master and the slave are both named '" + Result.Slave + "'");
  }
  for (const std::string &Output : {Result.Master, Result.Slave, Result.GraphFile})
    for (const Input &Each : Result.Inputs)
      if (!Output.empty() && Output != "-" && Output != "/dev/null" &&
          isSameFile(Output, Each.Path))
        return fail("the output '" + Output + "' is also an input");
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> Arguments) {
  Options Result;
  Result.ChecksItself = llvm::sys::Process::GetEnv("SPECC_SELF_CHECK") == "1";
  llvm::Expected<std::vector<const char *>> ForClang = takeOwnOptions(Arguments, Result);
  if (!ForClang)
    return ForClang.takeError();
  unsigned MissingAt = 0;
  unsigned MissingCount = 0;
  llvm::opt::InputArgList Parsed = clang::driver::getDriverOptTable().ParseArgs(
      *ForClang, MissingAt, MissingCount, llvm::opt::Visibility(ClangOption));
  if (MissingCount != 0)
    return fail(llvm::Twine("argument to '") + (*ForClang)[MissingAt] + "' is missing");

  StringRef Language = "none";
  bool FollowsOutput = false;
  for (const Arg *Given : Parsed) {
    bool MayBeSlave = std::exchange(FollowsOutput, isAnyOf(*Given, OPT_o));
    if (FollowsOutput) {
      Result.Master = Given->getValue();
      continue;
    }
    if (isAnyOf(*Given, OPT_INPUT)) {
      StringRef Path = Given->getValue();
      if (MayBeSlave && !hasInputExtension(Path) && Path != "-" && Language == "none") {
        Result.Slave = Path;
      } else {
        Result.Inputs.push_back({Path.str(), kindOf(Path, Language), Result.LinkLine.size()});
        Result.LinkLine.push_back(Path.str());
      }
      continue;
    }
    if (isAnyOf(*Given, OPT_x))
      Language = Given->getValue();
    llvm::opt::ArgStringList Rendered;
    (Given->getAlias() ? Given->getAlias() : Given)->render(Parsed, Rendered);
    Words Spelling(Rendered.begin(), Rendered.end());
    llvm::append_range(Result.LinkLine, Spelling);
    noteFlag(*Given, Spelling, Result);
  }

  if (!Result.Database.empty()) {
    Result.Wanted = Action::Study;
    if (!Result.RemarkPassed && !Result.RemarkMissed && Result.GraphFile.empty())
      Result.RemarkPassed = Result.RemarkMissed = true;
  } else if (Result.Inputs.empty() && Result.Wanted != Action::Help &&
             Result.Wanted != Action::Version) {
    Result.Wanted = Action::Forward;
    if (!Result.Slave.empty())
      return fail("no input files: '" + Result.Slave + "' follows -o, so it names the slave");
  }
  if (llvm::Error Problem = chooseOutputs(Result))
    return Problem;
  return Result;
}

} // namespace specc
