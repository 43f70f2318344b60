#include "Driver/Options.h"

#include "Driver/Pair.h"

#include <clang/Driver/Options.h>
#include <clang/Driver/Types.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

using namespace llvm;
using namespace clang::driver::options;

namespace specc {

const char *const Usage = R"(usage: specc [options] FILE... -o MASTER [SLAVE]

Builds a C program that runs in parallel and prints what it would print
sequentially. Run MASTER as you would run the program.

  --emit-source=DIR      also write the pair as C, with a Makefile that needs no specc
  --emit-graph=FILE      write the block graph as .html, .svg, .dot or .json
  --verify               build a slow pair that checks specc's proofs as it runs
  -Rpass=specc           say which blocks can run in parallel, and how
  -Rpass-missed=specc    say why the others cannot
  --function=NAME        limit remarks and the graph to one function
  --compile-commands=FILE
                         build nothing; report on the C files of a compile_commands.json
  --effort=N             spend N times the usual budget on a large program

Other options are Clang's. Without -O, specc acts as if given -O2.
)";

namespace {

/// Code that gcc 12 accepts with warnings builds here too, unless warnings are to be errors.
Words defaultsFor(const opt::ArgList &Parsed) {
  bool Strict = false;
  for (const std::string &Warning : Parsed.getAllArgValues(OPT_W_Joined))
    if (Warning == "error" || Warning == "no-error")
      Strict = Warning == "error";
  Words Defaults{"--start-no-unused-arguments", "-O2"};
  if (Parsed.hasArg(OPT_w) || !(Strict || Parsed.hasArg(OPT_pedantic_errors)))
    for (const char *Warning : {"implicit-function-declaration", "implicit-int", "int-conversion",
                                "return-mismatch", "incompatible-function-pointer-types"})
      Defaults.push_back(std::string("-Wno-error=") + Warning);
  Defaults.push_back("--end-no-unused-arguments");
  return Defaults;
}

/// False if the word is not one of specc's own options.
Expected<bool> takeOwnOption(StringRef Word, Options &Result) {
  if (is_contained(
          {"--emit-source", "--emit-graph", "--function", "--compile-commands", "--effort"},
          Word.rtrim('=')))
    return createStringError("'" + Word + "' needs a value, as in " + Word.rtrim('=') + "=VALUE");
  if (Word.consume_front("--emit-source=")) {
    Result.SourceFolder = Word;
  } else if (Word.consume_front("--emit-graph=")) {
    if (!is_contained({".html", ".svg", ".dot", ".json"}, sys::path::extension(Word)))
      return createStringError("the graph's name must end in .html, .dot, .svg or .json: '" + Word +
                               "'");
    Result.GraphFile = Word;
  } else if (Word.consume_front("--function=")) {
    Result.Function = Word;
  } else if (Word.consume_front("--compile-commands=")) {
    Result.Database = Word;
  } else if (Word.consume_front("--effort=")) {
    if (Word.getAsInteger(10, Result.Effort) || Result.Effort == 0)
      return createStringError("--effort must be a number from 1 up, not '" + Word + "'");
  } else if (Word == "--verify") {
    Result.Verifies = true;
  } else if (Word == "-Rpass=specc") {
    Result.RemarkPassed = true;
  } else if (Word == "-Rpass-missed=specc") {
    Result.RemarkMissed = true;
  } else {
    return false;
  }
  return true;
}

/// A missing file with the name of an input is the user's slip, which Clang reports.
bool canNameSlave(StringRef Word) {
  namespace types = clang::driver::types;
  if (sys::fs::exists(Word))
    return isSlave(Word);
  StringRef Extension = sys::path::extension(Word).substr(1);
  return Word != "-" && types::lookupTypeForExtension(Extension) == types::TY_INVALID &&
         Extension != "a" && Extension != "so" && !sys::path::filename(Word).contains(".so.") &&
         !sys::fs::is_symlink_file(Word);
}

} // namespace

Expected<Options> parseOptions(ArrayRef<const char *> Arguments) {
  Options Result;
  Result.ChecksItself = sys::Process::GetEnv("SPECC_SELF_CHECK") == "1";
  // Clang's table tells options from their values. Its driver reports what is wrong with them.
  unsigned MissingAt = 0;
  unsigned MissingCount = 0;
  opt::InputArgList Parsed = clang::driver::getDriverOptTable().ParseArgs(
      Arguments, MissingAt, MissingCount, opt::Visibility(ClangOption));

  DenseSet<size_t> Taken;
  bool FollowsOutput = false;
  for (const opt::Arg *Given : Parsed) {
    StringRef Word = Arguments[Given->getIndex()];
    bool IsOwn = false;
    if (Error Problem = takeOwnOption(Word, Result).moveInto(IsOwn))
      return Problem;
    if (IsOwn) {
      Taken.insert(Given->getIndex());
      continue;
    }
    if (Given->getOption().matches(OPT_INPUT) && FollowsOutput && canNameSlave(Word)) {
      Result.Slave = Word;
      Taken.insert(Given->getIndex());
    } else if (Given->getOption().matches(OPT_INPUT) ||
               Given->getOption().matches(OPT__DASH_DASH)) {
      append_range(Result.Inputs, Given->getValues());
    }
    FollowsOutput = Given->getOption().matches(OPT_o);
  }
  Result.Master = Parsed.getLastArgValue(OPT_o);
  Result.ForClang = defaultsFor(Parsed);
  for (auto [Index, Word] : enumerate(Arguments))
    if (!Taken.contains(Index))
      Result.ForClang.push_back(Word);

  if (Parsed.hasArg(OPT_help)) {
    Result.Wanted = Action::Help;
  } else if (Parsed.hasArg(OPT__version)) {
    Result.Wanted = Action::Version;
  } else if (!Result.Database.empty()) {
    Result.Wanted = Action::Study;
    if (!Result.RemarkPassed && !Result.RemarkMissed && Result.GraphFile.empty())
      Result.RemarkPassed = Result.RemarkMissed = true;
  } else if (!Result.Slave.empty() && Result.Inputs.empty() &&
             !Parsed.hasArg(OPT_l, OPT_Wl_COMMA, OPT_Xlinker)) {
    return createStringError("no input files: '" + Result.Slave +
                             "' follows -o, so it names the slave");
  }
  return Result;
}

} // namespace specc
