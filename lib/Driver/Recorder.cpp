#include "Driver/Recorder.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace specc {
namespace {

/// In the file of its outermost macro call.
Span spanInFile(const Preprocessor &Reader, CharSourceRange Range) {
  const SourceManager &Sources = Reader.getSourceManager();
  Range = Sources.getExpansionRange(Range);
  unsigned Last = Range.isTokenRange()
                      ? Lexer::MeasureTokenLength(Range.getEnd(), Sources, Reader.getLangOpts())
                      : 0;
  return {Sources.getFileOffset(Range.getBegin()), Sources.getFileOffset(Range.getEnd()) + Last};
}

std::string directiveFor(StringRef Option, bool Undefines) {
  if (Undefines)
    return "#undef " + Option.str() + "\n";
  auto [Name, Value] = Option.split('=');
  return ("#define " + Name + " " + (Option.contains('=') ? Value.split('\n').first : "1") + "\n")
      .str();
}

} // namespace

class OriginalsRecorder::Directives : public PPCallbacks {
public:
  explicit Directives(OriginalsRecorder &Owner) : Owner(Owner) {}

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef Spelling, bool,
                          CharSourceRange Named, OptionalFileEntryRef File, StringRef, StringRef,
                          const Module *, bool, SrcMgr::CharacteristicKind Kind) override {
    bool IsOption = Owner.Reader.getSourceManager().isWrittenInBuiltinFile(Hash) ||
                    Owner.Reader.getSourceManager().isWrittenInCommandLineFile(Hash);
    std::optional<size_t> Includer = Owner.fileAt(Hash);
    if (!File || !(IsOption || Includer))
      return;
    // Another machine has the system's headers, but not what -isystem adds to them.
    bool IsSystem = SrcMgr::isSystem(Kind) && File->getName().starts_with("/usr/");
    std::string Name = IsSystem ? "<" + Spelling.str() + ">"
                                : '"' + Owner.Made.Files[Owner.indexOf(*File)].Name + '"';
    if (IsOption) {
      Owner.Made.Prologue += "#include " + Name + "\n";
    } else if (!IsSystem) {
      Span Old = spanInFile(Owner.Reader, Named);
      Owner.Inclusions[*Includer][Old.Begin] = {Old.End, Name};
    }
  }

  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    if (is_contained({"__FILE__", "__BASE_FILE__"}, Name.getIdentifierInfo()->getName()))
      noteOwnName(Owner, Name.getLocation());
  }

  static void noteOwnName(OriginalsRecorder &Owner, SourceLocation Where) {
    if (std::optional<size_t> Index = Owner.fileAt(Where)) {
      SmallString<128> Name(Owner.Made.Files[*Index].Path);
      Preprocessor::processPathForFileMacro(Name, Owner.Reader.getLangOpts(),
                                            Owner.Reader.getTargetInfo());
      Owner.Made.Files[*Index].OwnName = Name.str();
    }
  }

private:
  OriginalsRecorder &Owner;
};

OriginalsRecorder::OriginalsRecorder(Preprocessor &Reader) : Reader(Reader) {
  const SourceManager &Sources = Reader.getSourceManager();
  if (OptionalFileEntryRef Main = Sources.getFileEntryRefForID(Sources.getMainFileID()))
    indexOf(*Main);
  for (const auto &[Option, Undefines] : Reader.getPreprocessorOpts().Macros)
    if (!StringRef(Option).starts_with("__GCC_HAVE")) // The driver's own.
      Made.Prologue += directiveFor(Option, Undefines);
  Reader.addPPCallbacks(std::make_unique<Directives>(*this));
}

size_t OriginalsRecorder::indexOf(FileEntryRef File) {
  auto [Known, IsNew] = Indices.try_emplace(&File.getFileEntry(), Made.Files.size());
  if (!IsNew)
    return Known->second;
  std::string Name = llvm::sys::path::filename(File.getName()).str();
  std::ranges::replace_if(
      Name, [](char Letter) { return !llvm::isAlnum(Letter) && !StringRef(".-").contains(Letter); },
      '_');
  while (llvm::any_of(Made.Files, [&](const OriginalFile &Each) { return Each.Name == Name; }))
    Name.insert(0, "_");
  auto Contents = Reader.getSourceManager().getMemoryBufferForFileOrNone(File);
  std::string Text = Contents ? Contents->getBuffer().str() : "";
  if (Text.starts_with("\xef\xbb\xbf")) // A byte order mark would no longer come first.
    Text.replace(0, 3, 3, ' ');
  Made.Files.push_back({Name, File.getName().str(), "", std::move(Text)});
  return Known->second;
}

std::optional<size_t> OriginalsRecorder::fileAt(SourceLocation Where) const {
  const SourceManager &Sources = Reader.getSourceManager();
  auto Found =
      Indices.find(Sources.getFileEntryForID(Sources.getFileID(Sources.getExpansionLoc(Where))));
  return Found == Indices.end() ? std::nullopt : std::optional(Found->second);
}

void OriginalsRecorder::note(const Token &Next) {
  if (Next.isOneOf(tok::eof, tok::eod) || Next.isAnnotation())
    return;
  if (Next.is(tok::kw___builtin_FILE))
    Directives::noteOwnName(*this, Next.getLocation());
  const SourceManager &Sources = Reader.getSourceManager();
  if (!Made.Files.empty() &&
      Sources.isWrittenInMainFile(Sources.getExpansionLoc(Next.getLocation())))
    Made.Places[Made.TokenCount] =
        spanInFile(Reader, CharSourceRange::getTokenRange(Next.getLocation()));
  ++Made.TokenCount;
}

Originals OriginalsRecorder::finish() {
  for (const auto &[Index, Changes] : Inclusions)
    for (const auto &[Begin, Change] : llvm::reverse(Changes)) {
      const auto &[End, Name] = Change;
      Made.Files[Index].Text.replace(Begin, End - Begin, Name);
      auto Growth = unsigned(Name.size() - (End - Begin));
      if (Index == 0 && Growth != 0)
        for (Span &Place : llvm::make_second_range(Made.Places))
          if (Place.Begin >= End)
            Place = {Place.Begin + Growth, Place.End + Growth};
    }
  return std::move(Made);
}

} // namespace specc
