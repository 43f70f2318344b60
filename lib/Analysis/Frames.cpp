#include "Analysis/Frames.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <fmt/format.h>

using namespace clang;

namespace specc {
namespace {

class FrameBuilder {
public:
  FrameBuilder(const Syntax &Source, LoopOutline &Outline)
      : Source(Source), Context(Source.context()), Outline(Outline) {}

  void capture(const VarDecl *Variable, Passing How);
  void redeclare(const Decl *Subject);
  void openScope() { Outline.Declarations.push_back({true, "", std::nullopt}); }
  void reserveReturnValue(QualType Type);

  unsigned size() const { return std::max(Size, 1U); }
  const std::optional<Refusal> &refusal() const { return Refused; }

private:
  unsigned allocate(QualType Type);
  std::string spell(QualType Type, Capture *Owner = nullptr, unsigned Depth = 0);
  std::string nameOfAnonymous(const TagDecl *Tag) const {
    return fmt::format("specc_type_{}", Source.offsetOf(Tag->getLocation()));
  }
  void declare(std::string Text) {
    Outline.Declarations.push_back({false, std::move(Text), std::nullopt});
  }

  const Syntax &Source;
  ASTContext &Context;
  LoopOutline &Outline;
  unsigned Size = 0;
  std::optional<Refusal> Refused;
};

unsigned FrameBuilder::allocate(QualType Type) {
  // Predictors work on aligned words of four bytes.
  unsigned Offset =
      llvm::alignTo(Size, std::max<int64_t>(4, Context.getTypeAlignInChars(Type).getQuantity()));
  Size = Offset + Context.getTypeSizeInChars(Type).getQuantity();
  return Offset;
}

/// As one specifier, so that types compose without C's declarator syntax.
std::string FrameBuilder::spell(QualType Type, Capture *Owner, unsigned Depth) {
  std::string Plain;
  const clang::Type *Bare = Type.getTypePtr();
  const TagDecl *Tag = Bare->getAsTagDecl();
  if (Bare->getAs<TypedefType>() && !Bare->isVariablyModifiedType() &&
      isa<TypedefType, ElaboratedType>(Bare)) {
    Plain = Bare->getAs<TypedefType>()->getDecl()->getName();
  } else if (const ArrayType *Array = Context.getAsArrayType(Type)) {
    std::string Length;
    if (const auto *Fixed = dyn_cast<ConstantArrayType>(Array)) {
      Length = std::to_string(Fixed->getZExtSize());
    } else if (isa<VariableArrayType>(Array) && Owner) {
      Owner->Lengths.push_back({Depth, allocate(Context.UnsignedLongTy)});
      Length = fmt::format("SPECC_AT(specc_frame, {}, long)", Owner->Lengths.back().Offset);
    }
    return fmt::format("__typeof__({}[{}])", spell(Array->getElementType(), Owner, Depth + 1),
                       Length);
  } else if (Bare->isNullPtrType()) {
    Plain = "__typeof__(nullptr)";
  } else if (Bare->isPointerType()) {
    Plain = spell(Bare->getPointeeType(), Owner, Depth + 1) + " *";
  } else if (Tag && !Tag->getIdentifier() && Tag->getParentFunctionOrMethod()) {
    Plain = nameOfAnonymous(Tag);
  } else {
    Plain = Type.getCanonicalType().getUnqualifiedType().getAsString(Context.getPrintingPolicy());
  }
  if (Plain.find_first_of("*([") != std::string::npos)
    Plain = fmt::format("__typeof__({})", Plain);
  // Not `restrict`: a task's copy of a pointer is not the only way to the object.
  return fmt::format("{}{}{}", Type.isConstQualified() ? "const " : "",
                     Type.isVolatileQualified() ? "volatile " : "", Plain);
}

void FrameBuilder::capture(const VarDecl *Variable, Passing How) {
  Capture Entry;
  Entry.Place = {Variable->getName().str(), How};
  Entry.Declared = Source.offsetOf(Variable->getLocation());
  Entry.Type = spell(Variable->getType(), &Entry);
  if (How != Passing::Private) {
    Entry.Place.Offset =
        allocate(How == Passing::ByAddress ? Context.VoidPtrTy : Variable->getType());
    Entry.Place.Size = Size - Entry.Place.Offset;
  }
  Outline.Declarations.push_back({false, "", Outline.Captures.size()});
  Outline.Captures.push_back(std::move(Entry));
}

void FrameBuilder::redeclare(const Decl *Subject) {
  const auto *Named = dyn_cast<NamedDecl>(Subject);
  if (!Named)
    return;
  std::string Name = Named->getNameAsString();
  if (const auto *Tag = dyn_cast<TagDecl>(Subject)) {
    // Attributes, `#pragma pack` included, may lie outside the text.
    if (Tag->hasAttrs())
      Refused = {Reason::LocalType, Name};
    std::string Text = Source.text(Source.spanOf(Tag->getSourceRange())).str();
    declare(Name.empty() ? fmt::format("typedef {} {};", Text, nameOfAnonymous(Tag)) : Text + ";");
  } else if (const auto *Alias = dyn_cast<TypedefDecl>(Subject)) {
    if (Alias->hasAttrs() || Alias->getUnderlyingType()->isVariablyModifiedType())
      Refused = {Reason::LocalType, Name};
    declare(fmt::format("typedef {} {};", spell(Alias->getUnderlyingType()), Name));
  } else if (const auto *Value = dyn_cast<ValueDecl>(Subject);
             Value && Value->isLocalExternDecl()) {
    const auto *Variable = dyn_cast<VarDecl>(Value);
    declare(fmt::format("extern {}{} {};", Variable && Variable->getTLSKind() ? "__thread " : "",
                        spell(Value->getType()), Name));
  }
}

void FrameBuilder::reserveReturnValue(QualType Type) {
  Outline.ReturnType = spell(Type.getUnqualifiedType());
  Outline.ReturnOffset = allocate(Type);
}

} // namespace

std::optional<Refusal> layOutFrame(const Syntax &Source, const FunctionDecl &Function,
                                   const Locals &Variables, const Scopes &Visible, const Stmt *Loop,
                                   LoopOutline &Outline, Block &Subject) {
  Span Repeated{Outline.HookAt, Outline.Whole.End};
  llvm::DenseSet<const Decl *> Used;
  for (const Locals::Use &Inside : Variables.usesIn(Repeated))
    Used.insert(Inside.Reference->getDecl());

  FrameBuilder Frame(Source, Outline);
  for (const std::vector<const Decl *> &Scope : Visible) {
    if (!Scope.empty())
      Frame.openScope();
    for (const Decl *Declared : Scope) {
      if (Used.contains(Declared)) {
        const auto *Variable = cast<VarDecl>(Declared);
        Frame.capture(Variable, Variables.passing(Variable, Loop, Repeated));
      } else {
        Frame.redeclare(Declared);
      }
    }
  }
  if (!Function.getReturnType()->isVoidType() &&
      llvm::any_of(Outline.Jumps,
                   [](const Mention &Jump) { return Jump.What == Mention::Kind::Return; }))
    Frame.reserveReturnValue(Function.getReturnType());

  for (const Capture &Entry : Outline.Captures)
    Subject.Frame.push_back(Entry.Place);
  Subject.FrameSize = Frame.size();
  return Frame.refusal();
}

} // namespace specc
