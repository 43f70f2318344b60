#include "Frontend/Frames.h"

#include "Frontend/Mentions.h"
#include "Frontend/Types.h"

#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Basic/CharInfo.h>
#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>

using namespace clang;

namespace specc {
namespace {

/// A frame that needs more makes its function realign the stack, and so gives up its tail calls.
constexpr unsigned StackAlignment = 16;
/// That of the runtime's copies of a frame.
constexpr unsigned LargestAlignment = 64;

/// The local declarations from before the loop that its text names.
struct NameFinder : RecursiveASTVisitor<NameFinder> {
  const Syntax &Source;
  const LoopOutline &Outline;
  llvm::SetVector<const NamedDecl *> Found;

  void note(const NamedDecl *Subject, SourceLocation Where) {
    unsigned Offset = Source.offsetOf(Where);
    const Decl *First = isa<TagDecl>(Subject) ? Subject->getCanonicalDecl() : Subject;
    if ((Outline.repeated().contains(Offset) || Outline.Hints.contains(Offset)) && isLocal(First) &&
        !First->isImplicit() && Source.offsetOf(First->getLocation()) < Outline.HookAt &&
        Subject->getIdentifier())
      Found.insert(cast<NamedDecl>(First));
  }

  // NOLINTBEGIN(readability-identifier-naming)
  bool VisitDeclRefExpr(DeclRefExpr *Node) {
    note(Node->getDecl(), Node->getLocation());
    return true;
  }
  bool VisitTypedefTypeLoc(TypedefTypeLoc Type) {
    note(Type.getTypedefNameDecl(), Type.getNameLoc());
    return true;
  }
  bool VisitTagTypeLoc(TagTypeLoc Type) {
    note(Type.getDecl(), Type.getNameLoc());
    return true;
  }
  // NOLINTEND(readability-identifier-naming)
};

void addWords(StringRef Text, llvm::StringSet<> &Words) {
  auto InWord = [](char Letter) { return isAsciiIdentifierContinue(Letter, true) || Letter < 0; };
  while (!(Text = Text.drop_until(InWord)).empty()) {
    StringRef Word = Text.take_while(InWord);
    Words.insert(Word);
    Text = Text.drop_front(Word.size());
  }
}

/// The value of a variable that Clang folds, and so accepts where a constant is needed.
std::optional<std::string> constantIn(const VarDecl *Variable, const Locals &Variables) {
  QualType Type = Variable->getType();
  if (!Type.isConstQualified() || Type.isVolatileQualified() || !Variable->getInit() ||
      Variables.isAddressTaken(Variable))
    return std::nullopt;
  const APValue *Value = Variable->evaluateValue();
  return Value ? spellValue(*Value) : std::nullopt;
}

/// In the order of the source.
std::vector<const NamedDecl *> findMentioned(const Syntax &Source, const FunctionDecl &Function,
                                             const Locals &Variables, const Scope &Visible,
                                             const Stmt *Loop, const LoopOutline &Outline) {
  NameFinder Finder{{}, Source, Outline, {}};
  traverse(Finder, Loop, Function);

  // The tree has no trace of some constant expressions, such as the one in `_BitInt(WIDTH)`.
  llvm::StringSet<> Words;
  addWords(Source.text(Outline.Hints), Words);
  addWords(Source.text(Outline.repeated()), Words);
  llvm::StringSet<> Tags = Words;
  for (const NamedDecl *Each : llvm::reverse(Visible)) {
    const auto *Variable = dyn_cast<VarDecl>(Each);
    if (Each->getIdentifier() && (isa<TagDecl>(Each) ? Tags : Words).erase(Each->getName()) &&
        (!Variable || constantIn(Variable, Variables)))
      Finder.Found.insert(isa<TagDecl>(Each) ? cast<TagDecl>(Each)->getCanonicalDecl() : Each);
  }

  std::vector<const NamedDecl *> Mentioned(Finder.Found.begin(), Finder.Found.end());
  std::ranges::sort(Mentioned, {},
                    [&](const Decl *Each) { return Source.offsetOf(Each->getLocation()); });
  return Mentioned;
}

class FrameBuilder {
public:
  FrameBuilder(const Syntax &Source, TypeWriter &Types, LoopOutline &Outline)
      : Source(Source), Context(Source.context()), Types(Types), Outline(Outline) {
    Outline.FrameAlignment = StackAlignment;
  }

  void capture(const VarDecl *Variable, Passing How);
  void declare(const NamedDecl *Subject);
  void answerInvariantQueries(const Stmt *Loop, const Locals &Variables);
  void reserveReturnValue(QualType Type);

  unsigned size() const { return std::max(Size, 1U); }

private:
  unsigned allocate(QualType Type);
  std::string passLength(const NamedDecl *Owner, const std::string &Path);

  const Syntax &Source;
  ASTContext &Context;
  TypeWriter &Types;
  LoopOutline &Outline;
  unsigned Size = 0;
};

unsigned FrameBuilder::allocate(QualType Type) {
  // Predictors work on aligned words of four bytes.
  auto Alignment = std::max<unsigned>(4, Context.getTypeAlignInChars(Type).getQuantity());
  Outline.FrameAlignment = std::max(Outline.FrameAlignment, Alignment);
  unsigned Offset = llvm::alignTo(Size, Alignment);
  Size = Offset + Context.getTypeSizeInChars(Type).getQuantity();
  return Offset;
}

std::string FrameBuilder::passLength(const NamedDecl *Owner, const std::string &Path) {
  Outline.Lengths.push_back({Source.offsetOf(Owner->getLocation()), Owner->getName().str(), Path,
                             allocate(Context.LongTy)});
  return fmt::format("SPECC_AT(specc_frame, {}, long)", Outline.Lengths.back().Offset);
}

void FrameBuilder::capture(const VarDecl *Variable, Passing How) {
  if (Context.getTypeAlignInChars(Variable->getType()).getQuantity() > LargestAlignment)
    How = Passing::ByAddress;
  Capture Entry;
  Entry.Place = {Variable->getName().str(), How};
  Entry.Declared = Source.offsetOf(Variable->getLocation());
  Entry.Type = Types.spell(Variable->getType(),
                           [&](const std::string &Path) { return passLength(Variable, Path); });
  if (How != Passing::Private) {
    Entry.Place.Offset =
        allocate(How == Passing::ByAddress ? Context.VoidPtrTy : Variable->getType());
    Entry.Place.Size = Size - Entry.Place.Offset;
  }
  Outline.Captures.push_back(std::move(Entry));
}

void FrameBuilder::declare(const NamedDecl *Subject) {
  Types.declare(Subject, [&](const std::string &Path) { return passLength(Subject, Path); });
}

void FrameBuilder::answerInvariantQueries(const Stmt *Loop, const Locals &Variables) {
  auto IsInvariant = [&](const Locals::Use &Inside) {
    const auto *Variable = cast<VarDecl>(Inside.Reference->getDecl());
    auto Found = std::ranges::find(Outline.Captures, Source.offsetOf(Variable->getLocation()),
                                   &Capture::Declared);
    return Found != Outline.Captures.end() &&
           (Found->Place.How == Passing::Input || Variable->getType()->isArrayType() ||
            Variable->getType()->isRecordType());
  };
  walk(Loop, [&](const Stmt *Node) {
    if (!isQuery(Node) || !Outline.repeated().contains(Source.spanOf(Node).Begin))
      return true;
    ArrayRef<Locals::Use> Uses = Variables.usesIn(Source.spanOf(Node));
    if (Uses.empty() || !llvm::all_of(Uses, IsInvariant))
      return true;
    Outline.Answers.push_back({Source.spanOf(Node), allocate(cast<Expr>(Node)->getType())});
    return false;
  });
}

void FrameBuilder::reserveReturnValue(QualType Type) {
  // The hook writes it too, where the function's own names may hide the file's.
  QualType Plain = Type.getCanonicalType().getUnqualifiedType();
  if (Plain->isPointerType())
    Plain = Context.VoidPtrTy;
  else if (const auto *Enum = Plain->getAs<EnumType>())
    Plain = Enum->getDecl()->getIntegerType().getCanonicalType();
  Outline.ReturnType = Plain.getAsString(Context.getPrintingPolicy());
  Outline.ReturnOffset = allocate(Plain);
}

} // namespace

std::optional<Refusal> layOutFrame(const Syntax &Source, const FunctionDecl &Function,
                                   const Locals &Variables, const Scope &Visible, const Stmt *Loop,
                                   LoopOutline &Outline, Block &Subject) {
  std::vector<const NamedDecl *> Mentioned =
      findMentioned(Source, Function, Variables, Visible, Loop, Outline);
  if (const auto *Hinted = dyn_cast<AttributedStmt>(Loop))
    Loop = Hinted->getSubStmt();

  TypeWriter Types(Source, Mentioned, Outline.HookAt);
  FrameBuilder Frame(Source, Types, Outline);
  std::string Constants;
  for (const NamedDecl *Each : Mentioned) {
    const auto *Variable = dyn_cast<VarDecl>(Each);
    if (!Variable || Variable->hasExternalStorage())
      Frame.declare(Each);
    else if (std::optional<std::string> Value = constantIn(Variable, Variables))
      Constants += fmt::format("  {}{} {} = {};\n", Variable->isConstexpr() ? "constexpr " : "",
                               Types.spell(Variable->getType()), Each->getName().str(), *Value);
    else if (Variable->hasLocalStorage() && Variable->hasAttr<AsmLabelAttr>())
      return Refusal{Reason::FrameBound, "a variable in a named register"};
    else
      Frame.capture(Variable, Variables.passing(Variable, Loop, Outline.repeated()));
    if (!Types.succeeded())
      return Refusal{Reason::LocalType, Each->getName().str()};
  }
  Outline.Around.Declarations = Types.declarations() + Constants;
  Frame.answerInvariantQueries(Loop, Variables);
  if (!Function.getReturnType()->isVoidType() &&
      llvm::any_of(Outline.Jumps,
                   [](const Mention &Jump) { return Jump.What == Mention::Kind::Return; }))
    Frame.reserveReturnValue(Function.getReturnType());
  if (Outline.FrameAlignment > LargestAlignment)
    return Refusal{Reason::LocalType, Function.getName().str()};

  for (const Capture &Entry : Outline.Captures)
    Subject.Frame.push_back(Entry.Place);
  Subject.FrameSize = Frame.size();
  return std::nullopt;
}

} // namespace specc
