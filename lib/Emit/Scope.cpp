#include "Emit/Scope.h"

#include "Instrument/Instrument.h"
#include "Rewrite/Sources.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace specc {
namespace {

constexpr StringRef Keywords =
    "asm auto break case char const continue default do double else enum extern float for goto if "
    "inline int linux long register restrict return short signed sizeof static struct switch "
    "typedef typeof union unix unsigned void volatile while";

bool isKeyword(StringRef Word) { return is_contained(split(Keywords, ' '), Word); }

std::string identifierLike(StringRef Wanted) {
  std::string Name = Wanted.ltrim("._").str();
  std::ranges::replace_if(Name, [](char Letter) { return !isAlnum(Letter); }, '_');
  return Name.empty() || isDigit(Name.front()) ? "t" + Name : Name;
}

bool isIdentifier(StringRef Name) {
  return !Name.empty() && !isDigit(Name.front()) && !isKeyword(Name) &&
         all_of(Name, [](char Letter) { return isAlnum(Letter) || Letter == '_'; });
}

std::optional<StringRef> literalOf(const GlobalValue &Symbol) {
  const auto *Variable = dyn_cast<GlobalVariable>(&Symbol);
  if (!Variable || !Variable->isConstant() || !Variable->hasPrivateLinkage() ||
      Variable->getAlign().valueOrOne() != 1)
    return std::nullopt;
  const auto *Bytes = dyn_cast<ConstantDataArray>(Variable->getInitializer());
  return Bytes && Bytes->isCString() ? std::optional(Bytes->getAsCString()) : std::nullopt;
}

Type *accessedType(const Value &Address, unsigned Depth) {
  constexpr unsigned Deepest = 3;
  for (const User *Taker : Address.users()) {
    Type *Found = nullptr;
    if (getLoadStorePointerOperand(Taker) == &Address)
      Found = getLoadStoreType(const_cast<User *>(Taker));
    else if (isa<GEPOperator, PHINode>(Taker) && Depth < Deepest)
      Found = accessedType(*Taker, Depth + 1);
    if (Found && isPlainScalar(*Found))
      return Found;
  }
  return nullptr;
}

} // namespace

bool isPlainScalar(const Type &Given) {
  if (Given.isIntegerTy())
    return is_contained({8U, 16U, 32U, 64U, 128U}, Given.getIntegerBitWidth());
  return Given.isPointerTy() || Given.isFloatingPointTy();
}

Type *innermostElement(Type *Given) {
  while (Given->isArrayTy())
    Given = Given->getArrayElementType();
  return Given;
}

FileScope::FileScope(const Module &Code, const Homes &Placed)
    : Layout(Code.getDataLayout()), Placed(Placed) {
  for (const GlobalValue &Each : Code.global_values())
    if (std::optional<std::string> Symbol = Placed.SymbolOf(Each);
        Symbol && isIdentifier(*Symbol)) {
      Taken.insert(*Symbol);
      if (*Symbol == Each.getName())
        Names[&Each] = *Symbol;
    }
  for (const auto &[Function, Symbol] : Placed.Exported)
    Taken.insert(CopyNames[Function] = Symbol);
  // All are named now, so that no local variable hides one that is mentioned later.
  auto Claim = [&](const Twine &Wanted) {
    StringSet<> None;
    return Taken.insert(freshName(Wanted.str(), None)).first->getKey().str();
  };
  for (const GlobalValue &Each : Code.global_values()) {
    const auto *Body = dyn_cast<Function>(&Each);
    if (!Names.contains(&Each) && (!Body || Placed.SymbolOf(Each)))
      Names[&Each] = Claim(Each.getName());
    // GCC would take a function for the C library's, if it had its name.
    if (Body && isPrinted(*Body) && !CopyNames.contains(Body))
      CopyNames[Body] = Claim(Each.getName() + (Each.getName().contains('.') ? "" : "_copy"));
  }
}

void FileScope::refuse(const Twine &What) {
  if (!Obstacle)
    Obstacle = What.str();
}

std::string FileScope::define(const std::string &Stem, const std::string &Body, StringRef After) {
  auto [Known, IsNew] = TypeNames.try_emplace(Body + After.str());
  if (IsNew) {
    StringSet<> None;
    Taken.insert(Known->second = freshName(Stem, None));
    TypeDefinitions += fmt::format("typedef {} {}{};\n", Body, Known->second, After.str());
  }
  return Known->second;
}

std::string FileScope::typeOf(Type *Given) {
  switch (Given->getTypeID()) {
  case Type::VoidTyID:
    return "void";
  case Type::FloatTyID:
    return "float";
  case Type::DoubleTyID:
    return "double";
  case Type::X86_FP80TyID:
    return "long double";
  case Type::FP128TyID:
    return "__float128";
  case Type::PointerTyID:
    if (Given->getPointerAddressSpace() == 0)
      return "void *";
    if (Given->getPointerAddressSpace() == ShadowSpace)
      return "specc_shadow *";
    break;
  case Type::IntegerTyID:
    for (auto [Bits, Name] :
         {std::pair(1U, "_Bool"), std::pair(8U, "signed char"), std::pair(16U, "short"),
          std::pair(32U, "int"), std::pair(64U, "long"), std::pair(128U, "__int128")})
      if (Given->getIntegerBitWidth() <= Bits)
        return Name;
    break;
  case Type::FixedVectorTyID: {
    Type *Lane = Given->getScalarType();
    if (Lane->isIntegerTy(1))
      Lane = Type::getInt8Ty(Given->getContext());
    if (Lane->isPointerTy() || Lane->isX86_FP80Ty() || !isPlainScalar(*Lane))
      break;
    uint64_t Lanes = PowerOf2Ceil(cast<FixedVectorType>(Given)->getNumElements());
    return define(fmt::format("specc_{}_x{}", typeOf(Lane), Lanes), typeOf(Lane),
                  fmt::format(" __attribute__((vector_size({})))",
                              Lanes * Layout.getTypeAllocSize(Lane).getFixedValue()));
  }
  case Type::StructTyID: {
    std::string Fields;
    for (auto [Index, Field] : enumerate(Given->subtypes()))
      Fields += fmt::format(" {};", declaration(typeOf(Field), fmt::format("f{}", Index)));
    return define("specc_tuple",
                  fmt::format("struct {}{{{} }}",
                              cast<StructType>(Given)->isPacked() ? "__attribute__((packed)) " : "",
                              Fields));
  }
  default:
    break;
  }
  std::string Name;
  raw_string_ostream(Name) << *Given;
  refuse("a value of LLVM's type " + Name);
  return "int";
}

Type *FileScope::pointeeOf(const Value &Address) const {
  Type *Found = isa<Constant>(Address) ? nullptr : accessedType(Address, 0);
  if (const auto *Element = dyn_cast<GEPOperator>(&Address); Element && !Found) {
    const auto *Base = dyn_cast<GlobalVariable>(Element->getPointerOperand());
    Found = innermostElement(Base ? Base->getValueType() : Element->getResultElementType());
  }
  return Found && isPlainScalar(*Found) && !Found->isIntegerTy(8) ? Found : nullptr;
}

std::string FileScope::typeOf(const Value &Given) {
  if (!Given.getType()->isPointerTy() || Given.getType()->getPointerAddressSpace() != 0)
    return typeOf(Given.getType());
  Type *Pointee = pointeeOf(Given);
  return pointerTo(Pointee ? typeOf(Pointee) : "char");
}

std::string FileScope::passedType(Type *Given, AttributeSet Attributes) {
  if (Type *Copied = Attributes.getByValType()) {
    // A misaligned field sends a struct through memory, however small it is.
    uint64_t Size = std::max<uint64_t>(Layout.getTypeAllocSize(Copied), 3);
    uint64_t Alignment = Attributes.getAlignment().valueOrOne().value();
    return define(fmt::format("specc_bytes_{}", Size),
                  fmt::format("struct __attribute__((packed, aligned({}))) "
                              "{{ char first; short second; char rest[{}]; }}",
                              Alignment > sizeof(long) ? Alignment : 1, Size - 3));
  }
  if (Given->isStructTy() && any_of(Given->subtypes(), std::mem_fn(&Type::isX86_FP80Ty)))
    refuse("a complex long double that is returned");
  if (Attributes.hasAttribute(Attribute::ZExt) && !Given->isIntegerTy(1) &&
      Given->getIntegerBitWidth() < 32)
    return Given->getIntegerBitWidth() <= 8 ? "unsigned char" : "unsigned short";
  return typeOf(Given);
}

FileScope::Signature FileScope::signatureOf(FunctionType &Type, AttributeList Attributes) {
  Signature Made{Attributes.hasParamAttr(0, Attribute::StructRet)
                     ? "void *"
                     : passedType(Type.getReturnType(), Attributes.getRetAttrs()),
                 {},
                 Type.isVarArg()};
  for (auto [Index, Parameter] : enumerate(Type.params()))
    Made.Parameters.push_back(passedType(Parameter, Attributes.getParamAttrs(Index)));
  return Made;
}

FileScope::Signature FileScope::signatureOf(const Function &Callee) {
  Signature Made = signatureOf(*Callee.getFunctionType(), Callee.getAttributes());
  if (isPrinted(Callee))
    for (auto [Type, Parameter] : zip_equal(Made.Parameters, Callee.args()))
      if (Type == "void *")
        Type = typeOf(Parameter);
  return Made;
}

std::string FileScope::Signature::declare(StringRef Name, ArrayRef<std::string> Names) const {
  std::vector<std::string> List = Parameters;
  for (auto [Type, Parameter] : zip(List, Names))
    Type = declaration(Type, Parameter);
  // Without a parameter, `...` is a function that has no prototype.
  if (IsVariadic != List.empty())
    List.emplace_back(IsVariadic ? "..." : "void");
  return declaration(Result, fmt::format("{}({})", Name.str(), join(List, ", ")));
}

bool FileScope::isPrinted(const Function &Code) const {
  return !Code.isDeclarationForLinker() && !Placed.IsCalledThere(Code);
}

std::string FileScope::freshName(StringRef Wanted, StringSet<> &Locals) const {
  std::string Stem = identifierLike(Wanted);
  std::string Name = Stem;
  for (unsigned Number = 2; isKeyword(Name) || Taken.contains(Name) || !Locals.insert(Name).second;
       ++Number)
    Name = fmt::format("{}_{}", Stem, Number);
  return Name;
}

std::string FileScope::nameOf(const GlobalValue &Symbol) {
  const auto *Code = dyn_cast<Function>(&Symbol);
  if (Code && !Placed.SymbolOf(Symbol))
    return calleeName(*Code);
  Mentioned.insert(&Symbol);
  return Names.lookup(&Symbol);
}

std::string FileScope::calleeName(const Function &Callee) {
  if (!isPrinted(Callee))
    return nameOf(Callee);
  Called.insert(&Callee);
  return CopyNames.lookup(&Callee);
}

Expression FileScope::addressOf(const GlobalValue &Symbol) {
  if (std::optional<StringRef> Text = literalOf(Symbol))
    return {quoteForC(*Text), "char *"};
  std::string Name = nameOf(Symbol);
  Type *Held = Symbol.getValueType();
  if (Held->isFunctionTy())
    return {"(void *)" + Name, "void *", Precedence::Unary};
  const auto *Variable = dyn_cast<GlobalVariable>(&Symbol);
  bool IsHere = !Placed.SymbolOf(Symbol);
  Type *Element = innermostElement(Held);
  if (IsHere && !isPlainScalar(*Element))
    return {"(char *)&" + Name, "char *", Precedence::Unary};
  std::string Type = pointerTo(isPlainScalar(*Element) ? typeOf(Element) : "char");
  if (IsHere && Variable && Variable->isConstant()) {
    if (Element->isPointerTy())
      return {fmt::format("({})&{}", Type, Name), Type, Precedence::Unary};
    Type = "const " + Type;
  }
  if (isPlainScalar(*Held))
    return {"&" + Name, Type, Precedence::Unary, Name};
  return {Name, Type};
}

} // namespace specc
