#include "Emit/Print.h"

#include "Emit/Statements.h"
#include "Emit/Values.h"
#include "Rewrite/Sources.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace specc {
namespace {

std::string attributeList(ArrayRef<std::string> Attributes) {
  return Attributes.empty() ? "" : fmt::format(" __attribute__(({}))", join(Attributes, ", "));
}

SmallVector<StringRef> featuresOf(const Function &Code) {
  SmallVector<StringRef> All;
  Code.getFnAttribute("target-features").getValueAsString().split(All, ',', -1, false);
  erase_if(All, [](StringRef &Each) { return !Each.consume_front("+"); });
  return All;
}

class FilePrinter {
public:
  FilePrinter(const Module &Code, const Homes &Placed)
      : Layout(Code.getDataLayout()), File(Code, Placed), Constants(File, Layout) {
    if (const Function *Main = Code.getFunction("main"))
      UsualFeatures = featuresOf(*Main);
  }

  Expected<PrintedCode> print(ArrayRef<const Function *> Roots);

private:
  std::string prototypeOfPrinted(const Function &Code);
  std::string declareElsewhere(const GlobalValue &Symbol, const std::string &Linked);
  void define(const GlobalVariable &Variable);
  /// Visits the scalars of an initializer that are not zero, in order, with their offsets.
  void forEachScalar(const Constant &Whole, uint64_t Offset,
                     function_ref<void(const Constant &, uint64_t)> Visit);

  const DataLayout &Layout;
  FileScope File;
  ValuePrinter Constants;
  SmallVector<StringRef> UsualFeatures;
  std::string Declarations;
  std::string Initializers;
};

std::string FilePrinter::prototypeOfPrinted(const Function &Code) {
  std::vector<std::string> Attributes;
  for (auto [Kind, Name] :
       {std::pair(Attribute::NoInline, "noinline"), std::pair(Attribute::Cold, "cold")})
    if (Code.hasFnAttribute(Kind))
      Attributes.emplace_back(Name);
  SmallVector<StringRef> Features = featuresOf(Code);
  erase_if(Features, [&](StringRef Each) { return is_contained(UsualFeatures, Each); });
  if (!Features.empty() && !UsualFeatures.empty())
    Attributes.push_back(fmt::format("target({})", quoteForC(join(Features, ","))));
  return fmt::format("{}{}{};\n", File.homes().Exported.contains(&Code) ? "" : "static ",
                     File.signatureOf(Code).declare(File.calleeName(Code)),
                     attributeList(Attributes));
}

std::string FilePrinter::declareElsewhere(const GlobalValue &Symbol, const std::string &Linked) {
  std::string Name = File.nameOf(Symbol);
  std::string Text;
  std::vector<std::string> Attributes;
  if (Symbol.hasExternalWeakLinkage())
    Attributes.emplace_back("weak");
  Type *Held = Symbol.getValueType();
  if (const auto *Callee = dyn_cast<Function>(&Symbol)) {
    Text = File.signatureOf(*Callee->getFunctionType(), Callee->getAttributes()).declare(Name);
    if (Callee->getCallingConv() == CallingConv::PreserveMost)
      Attributes.emplace_back("SPECC_KEEPS_REGISTERS");
    if (Callee->doesNotReturn())
      Attributes.emplace_back("noreturn");
    if (Callee->returnDoesNotAlias() && Callee->isDeclaration())
      Attributes.emplace_back("malloc");
    if (Callee->onlyReadsMemory() && Callee->willReturn() && !Callee->getReturnType()->isVoidTy())
      Attributes.emplace_back(Callee->doesNotAccessMemory() ? "const" : "pure");
  } else if (auto *Signature = dyn_cast<FunctionType>(Held)) {
    Text = File.signatureOf(*Signature, {}).declare(Name);
  } else {
    Type *Element = innermostElement(Held);
    Text = fmt::format("extern {}{}{}", Symbol.isThreadLocal() ? "__thread " : "",
                       declaration(isPlainScalar(*Element) ? File.typeOf(Element) : "char", Name),
                       isPlainScalar(*Held) ? "" : "[]");
  }
  return fmt::format("{}{}{};\n", Text,
                     Name == Linked ? "" : fmt::format(" __asm__({})", quoteForC(Linked)),
                     attributeList(Attributes));
}

void FilePrinter::forEachScalar(const Constant &Whole, uint64_t Offset,
                                function_ref<void(const Constant &, uint64_t)> Visit) {
  Type *Kind = Whole.getType();
  if (Whole.isNullValue() || isa<UndefValue>(Whole))
    return;
  if (!Kind->isAggregateType() && !Kind->isVectorTy())
    return Visit(Whole, Offset);
  auto *Record = dyn_cast<StructType>(Kind);
  for (unsigned Index = 0; const Constant *Part = Whole.getAggregateElement(Index); ++Index)
    forEachScalar(*Part,
                  Offset + (Record ? Layout.getStructLayout(Record)->getElementOffset(Index)
                                   : Layout.getTypeAllocSize(Part->getType()) * Index),
                  Visit);
}

/// An array of scalars stays one. Anything else becomes a packed struct of its scalars.
void FilePrinter::define(const GlobalVariable &Variable) {
  Type *Held = Variable.getValueType();
  Type *Element = innermostElement(Held);
  uint64_t Size = Layout.getTypeAllocSize(Held);
  std::string Name = File.nameOf(Variable);
  std::string Fields;
  std::string Values;
  uint64_t Reached = 0;
  auto PadTo = [&](uint64_t Offset) {
    if (Offset != Reached)
      Fields += fmt::format(" char zeros_{}[{}];", Reached, Offset - Reached);
  };
  forEachScalar(*Variable.getInitializer(), 0, [&](const Constant &Scalar, uint64_t Offset) {
    constexpr size_t Width = 90;
    std::string Type = File.typeOf(Scalar.getType());
    uint64_t Length = Layout.getTypeAllocSize(Scalar.getType());
    Values += Values.size() - Values.rfind('\n') > Width ? "\n  " : " ";
    if (!isPlainScalar(*Element)) {
      PadTo(Offset);
      Fields += fmt::format(" {};", declaration(Type, fmt::format("at_{}", Offset)));
      Values += fmt::format(".at_{} = ", Offset);
    } else if (Offset != Reached) {
      Values += fmt::format("[{}] = ", Offset / Length);
    }
    Values += Constants.bare(Scalar).givenTo(Type) + ",";
    Reached = Offset + Length;
  });

  std::string Type = "struct " + Name;
  std::string Bounds;
  if (isPlainScalar(*Element)) {
    Type = File.typeOf(Element);
    Bounds = Held == Element ? "" : fmt::format("[{}]", Size / Layout.getTypeAllocSize(Element));
  } else {
    PadTo(Size);
    Declarations += fmt::format("struct __attribute__((packed)) {} {{{} }};\n", Name, Fields);
  }
  std::string Declared = fmt::format(
      "static {}{}{} __attribute__((aligned({})))", Variable.isThreadLocal() ? "__thread " : "",
      declaration(Type, (Variable.isConstant() ? "const " : "") + Name), Bounds,
      Layout.getPreferredAlign(&Variable).value());
  Declarations += Declared + ";\n";
  if (!Values.empty())
    Initializers += fmt::format("{} = {{{}}};\n", Declared, Values);
}

Expected<PrintedCode> FilePrinter::print(ArrayRef<const Function *> Roots) {
  PrintedCode Made;
  std::string Prototypes;
  File.Called.insert(Roots.begin(), Roots.end());
  // Each may mention more of both kinds.
  for (size_t NextSymbol = 0;
       Made.Functions.size() < File.Called.size() || NextSymbol < File.Mentioned.size();) {
    const GlobalValue *Current = nullptr;
    if (Made.Functions.size() < File.Called.size()) {
      const Function &Code = *File.Called[Made.Functions.size()];
      Current = &Code;
      Prototypes += prototypeOfPrinted(Code);
      Made.Functions.emplace_back(&Code, printDefinition(Code, File));
    } else {
      Current = File.Mentioned[NextSymbol++];
      if (std::optional<std::string> Linked = File.homes().SymbolOf(*Current))
        Declarations += declareElsewhere(*Current, *Linked);
      else if (const auto *Variable = dyn_cast<GlobalVariable>(Current))
        define(*Variable);
      else
        File.refuse("an alias");
    }
    if (File.Obstacle)
      return createStringError("'" + Current->getName() + "' holds " + *File.Obstacle);
  }
  Made.Declarations = File.TypeDefinitions + Declarations + Prototypes + Initializers;
  Made.Mentioned.assign(File.Mentioned.begin(), File.Mentioned.end());
  return Made;
}

} // namespace

Expected<PrintedCode> printAsC(ArrayRef<const Function *> Roots, const Homes &Placed) {
  if (Roots.empty())
    return PrintedCode();
  return FilePrinter(*Roots.front()->getParent(), Placed).print(Roots);
}

DenseMap<const Function *, std::string> findUnprintable(const Module &Code) {
  DenseMap<const Function *, std::string> Found;
  Homes Anywhere{[](const GlobalValue &Each) { return Each.getName().str(); },
                 [](const Function &) { return false; }};
  FileScope File(Code, Anywhere);
  for (const Function &Each : Code) {
    if (!Each.isDeclaration())
      printDefinition(Each, File);
    if (std::optional<std::string> Obstacle = std::exchange(File.Obstacle, std::nullopt))
      Found[&Each] = *Obstacle;
  }
  return Found;
}

} // namespace specc
