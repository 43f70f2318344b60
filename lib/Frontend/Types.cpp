#include "Frontend/Types.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace specc {
namespace {

/// Those that bear on layout, aliasing or calls.
std::string attributesOf(const Decl *Subject) {
  std::vector<std::string> All;
  if (unsigned Bits = Subject->getMaxAlignment())
    All.push_back(fmt::format("__aligned__({})", Bits / CHAR_BIT));
  for (auto [Present, Name] :
       {std::pair(Subject->hasAttr<PackedAttr>(), "__packed__"),
        std::pair(Subject->hasAttr<MayAliasAttr>(), "__may_alias__"),
        std::pair(Subject->hasAttr<MSStructAttr>(), "__ms_struct__"),
        std::pair(Subject->hasAttr<TransparentUnionAttr>(), "__transparent_union__")})
    if (Present)
      All.emplace_back(Name);
  return All.empty() ? "" : fmt::format(" __attribute__(({}))", llvm::join(All, ", "));
}

std::optional<std::string> spellInteger(const llvm::APSInt &Value) {
  if (!Value.isNegative())
    return Value.isIntN(64) ? std::optional(toString(Value, 10) + (Value.isIntN(31) ? "" : "UL"))
                            : std::nullopt;
  if (!Value.isSignedIntN(64))
    return std::nullopt;
  // The most negative number has no literal.
  return fmt::format("({}L - 1)", Value.getSExtValue() + 1);
}

/// An expression that has the tag's type, by way of something that was declared with it.
std::optional<std::string>
sampleOf(const TagDecl *Tag, llvm::function_ref<std::string(const RecordDecl *)> SpellOwner) {
  for (const Decl *Next = Tag->getNextDeclInContext(); Next; Next = Next->getNextDeclInContext()) {
    QualType Type;
    std::string Sample;
    if (const auto *Alias = dyn_cast<TypedefNameDecl>(Next)) {
      Type = Alias->getUnderlyingType();
      Sample = fmt::format("*({} *)0", Alias->getName().str());
    } else if (const auto *Value = dyn_cast<DeclaratorDecl>(Next);
               Value && Value->getIdentifier()) {
      Type = Value->getType();
      Sample = Value->getName();
    } else {
      continue;
    }
    unsigned Levels = 0;
    for (; Type->isPointerType() || Type->isArrayType(); ++Levels)
      Type = Type->isArrayType() ? Type->getAsArrayTypeUnsafe()->getElementType()
                                 : Type->getPointeeType();
    if (Type->getAsTagDecl() != Tag)
      continue;
    if (const auto *Field = dyn_cast<FieldDecl>(Next)) {
      const RecordDecl *Owner = Field->getParent();
      while (Owner->isAnonymousStructOrUnion())
        Owner = cast<RecordDecl>(Owner->getLexicalDeclContext());
      Sample = fmt::format("(({} *)0)->{}", SpellOwner(Owner), Sample);
    }
    return std::string(Levels, '*') + Sample;
  }
  return std::nullopt;
}

} // namespace

bool isLocal(const Decl *Subject) {
  return Subject->getParentFunctionOrMethod(/*LexicalParent=*/true) != nullptr;
}

std::optional<std::string> spellValue(const APValue &Value) {
  if (Value.isInt())
    return spellInteger(Value.getInt());
  if (Value.isFloat()) {
    const llvm::APFloat &Number = Value.getFloat();
    const llvm::fltSemantics *Format = &Number.getSemantics();
    if (!Number.isFinite())
      return std::nullopt;
    std::array<char, 64> Digits{};
    Number.convertToHexString(Digits.data(), 0, false, llvm::APFloat::rmNearestTiesToEven);
    return Digits.data() + std::string(Format == &llvm::APFloat::IEEEquad()            ? "Q"
                                       : Format == &llvm::APFloat::x87DoubleExtended() ? "L"
                                                                                       : "");
  }
  if (!Value.isStruct())
    return std::nullopt;
  std::vector<std::string> Fields;
  for (unsigned Index = 0; Index < Value.getStructNumFields(); ++Index) {
    std::optional<std::string> Field = spellValue(Value.getStructField(Index));
    if (!Field)
      return std::nullopt;
    Fields.push_back(*Field);
  }
  return "{" + llvm::join(Fields, ", ") + "}";
}

TypeWriter::TypeWriter(const Syntax &Source, ArrayRef<const NamedDecl *> Mentioned,
                       unsigned LoopBegins)
    : Source(Source), Context(Source.context()), LoopBegins(LoopBegins) {
  for (const NamedDecl *Each : Mentioned) {
    Names[Each->getCanonicalDecl()] = Each->getName();
    (isa<TagDecl>(Each) ? TagNames : OrdinaryNames).insert(Each->getName());
  }
}

std::string TypeWriter::nameOf(const NamedDecl *Local) {
  auto [Known, IsNew] = Names.try_emplace(Local->getCanonicalDecl(), Local->getName());
  // Type-based alias analysis knows a record by its name, so names change only if they must.
  if (IsNew && (!Context.getTranslationUnitDecl()->lookup(Local->getDeclName()).empty() ||
                !(isa<TagDecl>(Local) ? TagNames : OrdinaryNames).insert(Local->getName()).second))
    Known->second =
        fmt::format("specc_{}_{}", Known->second, Source.offsetOf(Local->getLocation()));
  return Known->second;
}

std::string TypeWriter::alias(const std::string &Type, const std::string &Attributes) {
  auto [Known, IsNew] =
      Aliases.try_emplace(Type + Attributes, fmt::format("specc_alias_{}", Aliases.size()));
  if (IsNew)
    Prologue += fmt::format("  typedef {} {}{};\n", Type, Known->second, Attributes);
  return Known->second;
}

std::string TypeWriter::spellFileTag(const TagDecl *Tag) {
  if (Tag == Context.getVaListTagDecl())
    return alias("__typeof__(**(__builtin_va_list *)0)");
  if (Tag->getIdentifier()) {
    std::string Plain = fmt::format("{} {}", Tag->getKindName().str(), Tag->getName().str());
    return TagNames.contains(Tag->getName()) ? alias(Plain) : Plain;
  }
  if (const auto *Enum = dyn_cast<EnumDecl>(Tag))
    return spell(Enum->getIntegerType().getCanonicalType());
  std::optional<std::string> Sample =
      sampleOf(Tag, [&](const RecordDecl *Owner) { return spellFileTag(Owner); });
  Failed |= !Sample;
  // The comma drops the sample's qualifiers.
  return alias(fmt::format("__typeof__((void)0, {})", Sample.value_or("0")));
}

std::string TypeWriter::bodyOf(const RecordDecl *Record, const std::string &Name) {
  std::string Text =
      fmt::format("{}{} {} {{", Record->getKindName().str(), attributesOf(Record), Name);
  for (const FieldDecl *Field : Record->fields()) {
    Text += " " + (Field->isAnonymousStructOrUnion()
                       ? bodyOf(Field->getType()->getAsRecordDecl(), "")
                       : spell(Field->getType()) + " " + Field->getName().str());
    if (Field->isBitField())
      Text += fmt::format(" : {}", Field->getBitWidthValue(Context));
    Text += attributesOf(Field) + ";";
  }
  return Text + " }";
}

std::string TypeWriter::bodyOf(const EnumDecl *Enum, const std::string &Name) {
  std::string Text = fmt::format("enum{} {}", attributesOf(Enum), Name);
  if (Enum->isFixed() || Enum->hasAttr<ModeAttr>())
    Text += " : " + spell(Enum->getIntegerType().getCanonicalType());
  Text += " {";
  for (const EnumConstantDecl *Each : Enum->enumerators()) {
    std::optional<std::string> Value = spellInteger(Each->getInitVal());
    Failed |= !Value;
    Text += fmt::format(" {} = {},", nameOf(Each), Value.value_or("0"));
  }
  Text.back() = ' ';
  return Text + "}";
}

std::string TypeWriter::assertionsOn(const RecordDecl *Record, const std::string &Spelling) const {
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
  std::string Facts =
      fmt::format("sizeof({0}) == {1} && __alignof__({0}) == {2}", Spelling,
                  Layout.getSize().getQuantity(), Layout.getAlignment().getQuantity());
  for (const FieldDecl *Field : Record->fields())
    if (Field->getIdentifier() && !Field->isBitField())
      Facts += fmt::format(" && __builtin_offsetof({}, {}) == {}", Spelling, Field->getName().str(),
                           Layout.getFieldOffset(Field->getFieldIndex()) / CHAR_BIT);
  return fmt::format("  _Static_assert({}, \"a record's layout differs\");\n", Facts);
}

std::string TypeWriter::spellLocalTag(const TagDecl *Tag) {
  if (auto Known = Spellings.find(Tag->getCanonicalDecl()); Known != Spellings.end())
    return Known->second;
  std::string Name = Tag->getIdentifier() ? nameOf(Tag) : "";
  std::string Spelling = Name.empty()
                             ? fmt::format("specc_type_{}", Source.offsetOf(Tag->getBeginLoc()))
                             : fmt::format("{} {}", Tag->getKindName().str(), Name);
  Spellings[Tag->getCanonicalDecl()] = Spelling;
  if (!Name.empty() && isa<RecordDecl>(Tag))
    Prologue += fmt::format("  {};\n", Spelling);

  const TagDecl *Complete = Tag->getDefinition();
  if (!Complete || Source.offsetOf(Complete->getBeginLoc()) > LoopBegins)
    return Spelling;
  const auto *Record = dyn_cast<RecordDecl>(Complete);
  std::string Text = Record ? bodyOf(Record, Name) : bodyOf(cast<EnumDecl>(Complete), Name);
  Text = Name.empty() ? fmt::format("  typedef {} {};\n", Text, Spelling) : "  " + Text + ";\n";
  if (Record) {
    const auto *Packing = Record->getAttr<MaxFieldAlignmentAttr>();
    Text = fmt::format("#pragma pack(push, {})\n{}#pragma pack(pop)\n{}",
                       Packing ? Packing->getAlignment() / CHAR_BIT : 0, Text,
                       assertionsOn(Record, Spelling));
  }
  Definitions[Source.offsetOf(Complete->getBraceRange().getEnd())] = Text;
  return Spelling;
}

std::string TypeWriter::spellFunction(const FunctionType *Function) {
  std::vector<std::string> Parameters;
  if (const auto *Prototype = dyn_cast<FunctionProtoType>(Function)) {
    for (QualType Each : Prototype->getParamTypes())
      Parameters.push_back(spell(Each));
    if (Prototype->isVariadic() || Parameters.empty())
      Parameters.emplace_back(Prototype->isVariadic() ? "..." : "void");
  }
  Failed |= Function->getReturnType()->isVariablyModifiedType();
  std::string Convention;
  if (Function->getCallConv() != CC_C)
    Convention = fmt::format(" __attribute__(({}))",
                             FunctionType::getNameForCallConv(Function->getCallConv()).str());
  return fmt::format("__typeof__({}{} ({}))", spell(Function->getReturnType()), Convention,
                     llvm::join(Parameters, ", "));
}

std::string TypeWriter::spellUnqualified(const Type *Bodies, LengthSource Length,
                                         const std::string &Path) {
  if (const auto *Named = dyn_cast<TypedefType>(Bodies);
      Named && !Bodies->isVariablyModifiedType()) {
    const TypedefNameDecl *Alias = Named->getDecl();
    if (isLocal(Alias)) {
      declare(Alias);
      return nameOf(Alias);
    }
    return OrdinaryNames.contains(Alias->getName()) ? alias(Alias->getName().str())
                                                    : Alias->getName().str();
  }
  if (const auto *Tag = dyn_cast<TagType>(Bodies))
    return isLocal(Tag->getDecl()) ? spellLocalTag(Tag->getDecl()) : spellFileTag(Tag->getDecl());
  if (const auto *Pointer = dyn_cast<PointerType>(Bodies))
    return fmt::format("__typeof__({} *)", spell(Pointer->getPointeeType(), Length, Path + '*'));
  if (const auto *Array = dyn_cast<ArrayType>(Bodies)) {
    std::string Count;
    if (const auto *Fixed = dyn_cast<ConstantArrayType>(Array))
      Count = std::to_string(Fixed->getZExtSize());
    else if (isa<VariableArrayType>(Array))
      Count = Length ? Length(Path) : "1"; // Lengths mean nothing in a prototype.
    return fmt::format("__typeof__({}[{}])", spell(Array->getElementType(), Length, Path + '['),
                       Count);
  }
  if (const auto *Function = dyn_cast<FunctionType>(Bodies))
    return spellFunction(Function);
  if (const auto *Atomic = dyn_cast<AtomicType>(Bodies))
    return fmt::format("_Atomic({})", spell(Atomic->getValueType()));
  if (const auto *Vector = dyn_cast<VectorType>(Bodies))
    return alias(
        spell(Vector->getElementType().getCanonicalType()),
        isa<ExtVectorType>(Vector)
            ? fmt::format(" __attribute__((__ext_vector_type__({})))", Vector->getNumElements())
            : fmt::format(" __attribute__((__vector_size__({})))",
                          Context.getTypeSizeInChars(Vector).getQuantity()));
  if (QualType Plainer = Bodies->getLocallyUnqualifiedSingleStepDesugaredType();
      Plainer.getTypePtr() != Bodies)
    return spell(Plainer, Length, Path);
  if (Bodies->isNullPtrType())
    return "__typeof__(nullptr)";
  return QualType(Bodies, 0).getCanonicalType().getAsString(Context.getPrintingPolicy());
}

std::string TypeWriter::spell(QualType Type, LengthSource Length, const std::string &Path) {
  Qualifiers Own = Type.getLocalQualifiers();
  // A task's copy of a pointer is not the only way to the object.
  Own.removeRestrict();
  std::string Plain = spellUnqualified(Type.getTypePtr(), Length, Path);
  return Own.empty() ? Plain : Own.getAsString() + " " + Plain;
}

void TypeWriter::declare(const NamedDecl *Subject, LengthSource Length) {
  if (isa<EnumConstantDecl>(Subject))
    Subject = cast<EnumDecl>(Subject->getDeclContext());
  if (const auto *Tag = dyn_cast<TagDecl>(Subject)) {
    spellLocalTag(Tag);
    return;
  }
  if (!Spellings.try_emplace(Subject->getCanonicalDecl()).second)
    return;
  std::string Text;
  if (const auto *Alias = dyn_cast<TypedefNameDecl>(Subject)) {
    Text = fmt::format("typedef {} {}{}", spell(Alias->getUnderlyingType(), Length), nameOf(Alias),
                       attributesOf(Alias));
  } else {
    // The rest of its attributes, and its assembler name, come from the earlier declaration.
    const auto *Variable = dyn_cast<VarDecl>(Subject);
    Text = fmt::format("extern {}{} {}", Variable && Variable->getTLSKind() ? "__thread " : "",
                       spell(cast<ValueDecl>(Subject)->getType()), Subject->getName().str());
  }
  Definitions[Source.offsetOf(Subject->getEndLoc())] = "  " + Text + ";\n";
}

std::string TypeWriter::declarations() const {
  return Prologue + llvm::join(llvm::make_second_range(Definitions), "");
}

} // namespace specc
