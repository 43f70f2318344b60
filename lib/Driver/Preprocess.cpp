#include "Driver/Preprocess.h"

#include "Driver/Recorder.h"
#include "Frontend/Pragmas.h"

#include <clang/Driver/Job.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTReader.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

#include <unistd.h>

using namespace clang;
using llvm::Error;
using llvm::Expected;

namespace specc {
namespace {

enum class Shown : uint8_t { Lines, Macros, TextAlone };

/// Preprocessed text keeps its lines but not its columns, so each `__builtin_COLUMN()` in it gives
/// way to its value.
std::string withColumns(const std::string &Text, ArrayRef<unsigned> Columns,
                        const LangOptions &Language) {
  Lexer Tokens({}, Language, Text.data(), Text.data(), Text.data() + Text.size());
  std::string Result;
  const char *Copied = Text.data();
  for (Token Next; !Columns.empty() && !Tokens.LexFromRawLexer(Next);) {
    if (Next.isNot(tok::raw_identifier) || Next.getRawIdentifier() != "__builtin_COLUMN")
      continue;
    Result.append(Copied, Next.getRawIdentifier().begin());
    Result += "(" + std::to_string(Columns.front()) + "U";
    Columns = Columns.drop_front();
    Tokens.LexFromRawLexer(Next);
    Copied = Tokens.getBufferLocation();
  }
  return Result + Copied;
}

struct PrintAction : PreprocessorFrontendAction {
  PreprocessorOutputOptions Format;
  std::string Text;
  Originals Written;

  void ExecuteAction() override {
    Preprocessor &Reader = getCompilerInstance().getPreprocessor();
    std::vector<unsigned> Columns;
    OriginalsRecorder Recorder(Reader);
    Reader.setTokenWatcher([&](const Token &Next) {
      Recorder.note(Next);
      if (Next.is(tok::kw___builtin_COLUMN))
        Columns.push_back(Reader.getSourceManager().getPresumedColumnNumber(Next.getLocation()));
    });
    llvm::raw_string_ostream Stream(Text);
    DoPrintPreprocessedInput(Reader, &Stream, Format);
    Reader.setTokenWatcher(nullptr);
    Written = Recorder.finish();
    if (!Columns.empty() && !Format.ShowMacros)
      Text = withColumns(Text, Columns, Reader.getLangOpts());
  }
};

struct HeaderSettings : ASTReaderListener {
  PreprocessorOptions Found;

  bool ReadPreprocessorOptions(const PreprocessorOptions &Settings, bool, bool,
                               std::string &) override {
    Found = Settings;
    return false;
  }
};

/// Includes a precompiled header's source in its place. The `-D` and `-include` options that the
/// header was made with hold for its users too.
void unfoldPrecompiledHeader(CompilerInstance &Compiler) {
  PreprocessorOptions &Settings = Compiler.getPreprocessorOpts();
  std::string Header = std::exchange(Settings.ImplicitPCHInclude, "");
  if (!llvm::sys::fs::exists(Header)) // A project that is only studied may not have made it yet.
    return;
  FileManager &Files = *Compiler.createFileManager();
  const PCHContainerReader &Reader = Compiler.getPCHContainerReader();
  HeaderSettings Made;
  ASTReader::readASTFileControlBlock(Header, Files, Compiler.getModuleCache(), Reader, false, Made,
                                     false);
  Settings.Macros.insert(Settings.Macros.begin(), Made.Found.Macros.begin(),
                         Made.Found.Macros.end());
  Words &First = Made.Found.Includes;
  llvm::erase_if(Settings.Includes,
                 [&](const std::string &Each) { return llvm::is_contained(First, Each); });
  First.push_back(
      ASTReader::getOriginalSourceFile(Header, Files, Reader, Compiler.getDiagnostics()));
  Settings.Includes = concatenate(First, Settings.Includes);
}

Expected<std::string> runPreprocessor(ArrayRef<const char *> FrontendWords, Shown What,
                                      Originals *Written = nullptr) {
  CompilerInstance Compiler;
  TextDiagnosticBuffer Said;
  Compiler.createDiagnostics(&Said, false);
  CompilerInvocation::CreateFromArgs(Compiler.getInvocation(), FrontendWords,
                                     Compiler.getDiagnostics(), ClangPath);
  Compiler.getDependencyOutputOpts() = {};
  Compiler.getHeaderSearchOpts().Verbose = false;
  FrontendOptions &Frontend = Compiler.getFrontendOpts();
  Frontend.DisableFree = Frontend.ShowStats = false;
  Frontend.StatsFile.clear();
  Compiler.getCodeGenOpts().TimePasses = false;
  DiagnosticOptions &Diagnostics = Compiler.getDiagnosticOpts();
  Diagnostics.IgnoreWarnings = true;
  Diagnostics.ShowCarets = Diagnostics.VerifyDiagnostics = false;
  Diagnostics.DiagnosticLogFile = Diagnostics.DiagnosticSerializationFile = "";
  Compiler.createDiagnostics(&Said, false);
  unfoldPrecompiledHeader(Compiler);
  if (Frontend.Inputs.front().getFile() == "-")
    lseek(STDIN_FILENO, 0, SEEK_SET);

  PrintAction Action;
  Action.Format.ShowCPP = true;
  Action.Format.ShowMacros = What == Shown::Macros;
  Action.Format.ShowLineMarkers = What != Shown::TextAlone;
  Compiler.ExecuteAction(Action);
  if (Said.err_begin() != Said.err_end())
    return llvm::createStringError(Said.err_begin()->second);
  if (Written)
    *Written = std::move(Action.Written);
  return std::move(Action.Text);
}

/// The end of the line in which macros count, if it is a pragma that has such a part.
StringRef operandsOf(StringRef Line) {
  static const llvm::Regex Known("^ *#pragma (pack|weak|redefine_extname|float_control|ms_struct|"
                                 "(GCC )?unroll(_and_jam)?|clang (loop|fp|attribute|section))[ (]");
  if (!Line.ltrim().starts_with("#pragma ") || Line.count('(') != Line.count(')'))
    return "";
  if (pragmaIn(Line))
    return Line.substr(Line.find('('));
  SmallVector<StringRef> Matched;
  return Known.match(Line, &Matched) ? Line.substr(Matched.front().size() - 1) : "";
}

/// Clang expands the macros in a pragma when it compiles, but not when it only preprocesses. So the
/// operands go through it again, each after the definitions that preceded it.
Expected<std::string> expandMacrosInPragmas(StringRef Text, ArrayRef<const char *> FrontendWords,
                                            const ScratchFolder &Scratch) {
  Expected<std::string> Annotated = runPreprocessor(FrontendWords, Shown::Macros);
  if (!Annotated)
    return Annotated;
  std::string Operands;
  for (StringRef Line : llvm::split(*Annotated, '\n'))
    if (Line.starts_with("#define ") || Line.starts_with("#undef "))
      Operands += (Line + "\n").str();
    else if (StringRef Part = operandsOf(Line); !Part.empty())
      Operands += (";" + Part + "\n").str(); // An empty line would be dropped.
  std::string Path = Scratch.path("operands.c");
  if (Error Problem = writeFile(Path, Operands))
    return Problem;
  std::optional<std::string> Expanded =
      expectedToOptional(runPreprocessor({"-undef", Path.c_str()}, Shown::TextAlone));
  if (!Expanded) // The pragma is at fault, and is reported when it is read.
    return Text.str();

  std::string Result;
  StringRef Rest = *Expanded;
  for (StringRef Line : llvm::split(Text, '\n')) {
    StringRef Before = operandsOf(Line);
    StringRef After;
    if (!Before.empty())
      std::tie(After, Rest) = Rest.ltrim().substr(1).split('\n');
    Result += (Line.drop_back(Before.size()) + After + "\n").str();
  }
  return Result;
}

} // namespace

Expected<Unit> preprocess(const SourceJob &Source, const Jobs &All, const ScratchFolder &Scratch) {
  ArrayRef<const char *> FrontendWords = Source.Steps.front()->getArguments();
  Originals Written;
  Expected<std::string> Text = runPreprocessor(FrontendWords, Shown::Lines, &Written);
  if (Text &&
      any_of(llvm::split(*Text, '\n'), [](StringRef Line) { return !operandsOf(Line).empty(); }))
    Text = expandMacrosInPragmas(*Text, FrontendWords, Scratch);
  if (!Text)
    return createFileError(Source.Source, Text.takeError());
  return Unit{Source.Source == "-" ? "stdin" : Source.Source, All.codeFlags(), std::move(*Text),
              std::move(Written)};
}

} // namespace specc
