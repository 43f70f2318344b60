#include "Emit/Values.h"

#include "specc/abi.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace specc {
namespace {

std::string unsignedForm(StringRef Type) {
  Type.consume_front("signed ");
  return Type == "int" ? "unsigned" : "unsigned " + Type.str();
}

Expression integerLiteral(const APInt &Number, bool IsSigned, const std::string &Type) {
  constexpr unsigned LargestDecimalBits = 24;
  if (Number.getBitWidth() > 64) {
    APInt Whole = IsSigned ? Number.sext(128) : Number.zext(128);
    return Expression{fmt::format("SPECC_WIDE({:#x}, {:#x})", Whole.lshr(64).getZExtValue(),
                                  Whole.trunc(64).getZExtValue())}
        .as(Type);
  }
  std::string Suffix = std::string(IsSigned || Number.getBitWidth() <= 16 ? "" : "U") +
                       (Number.getBitWidth() > 32 ? "L" : "");
  bool IsNegative = IsSigned && Number.isNegative();
  APInt Size = IsNegative ? -Number : Number;
  if (IsNegative && Number.isMinSignedValue() && Number.getBitWidth() >= 32)
    return {fmt::format("(-{:#x}{} - 1)", Size.getZExtValue() - 1, Suffix), Type};
  bool IsMask = Size.isShiftedMask() && Size.getActiveBits() > 16;
  return {fmt::format(fmt::runtime(IsMask || Size.getActiveBits() > LargestDecimalBits ? "{}{:#x}{}"
                                                                                       : "{}{}{}"),
                      IsNegative ? "-" : "", Size.getZExtValue(), Suffix),
          Type, IsNegative ? Precedence::Unary : Precedence::Postfix};
}

/// `Exact`: under a rounding mode of its own, a program may round a decimal another way.
Expression floatLiteral(const APFloat &Number, const Type &Kind, std::string Type, bool Exact) {
  const char *Suffix = Kind.isFP128Ty() ? "q" : mathSuffix(Kind);
  APFloat Size = abs(Number);
  std::string Text;
  if (Size.isInfinity()) {
    Text = fmt::format("({})__builtin_inf()", Type);
  } else if (Size.isNaN()) {
    unsigned PayloadBits = APFloat::semanticsPrecision(Size.getSemantics()) - 2;
    Text =
        fmt::format("__builtin_nan{}{}(\"0x{}\")", Size.isSignaling() ? "s" : "", mathSuffix(Kind),
                    toString(Size.bitcastToAPInt().trunc(PayloadBits), 16, false));
  } else if (!Exact && (Kind.isFloatTy() || Kind.isDoubleTy())) {
    Text = Kind.isFloatTy() ? fmt::format("{}", Size.convertToFloat())
                            : fmt::format("{}", Size.convertToDouble());
    Text += (Text.find_first_of(".e") == std::string::npos ? ".0" : "") + std::string(Suffix);
  } else {
    std::array<char, 64> Digits{};
    Size.convertToHexString(Digits.data(), 0, false, RoundingMode::NearestTiesToEven);
    Text = Digits.data() + std::string(Suffix);
  }
  return {(Number.isNegative() ? "-" : "") + Text, std::move(Type), Precedence::Unary};
}

const char *operatorOf(unsigned Opcode) {
  switch (Opcode) {
  case Instruction::Add:
  case Instruction::FAdd:
    return "+";
  case Instruction::Sub:
  case Instruction::FSub:
    return "-";
  case Instruction::Mul:
  case Instruction::FMul:
    return "*";
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::FDiv:
    return "/";
  case Instruction::SRem:
  case Instruction::URem:
    return "%";
  case Instruction::Shl:
    return "<<";
  case Instruction::LShr:
  case Instruction::AShr:
    return ">>";
  case Instruction::And:
    return "&";
  case Instruction::Or:
    return "|";
  default:
    return "^";
  }
}

/// Of an integer's or an ordered test.
const char *operatorOf(CmpInst::Predicate Test) {
  StringRef Name = CmpInst::getPredicateName(Test).take_back(2);
  return StringSwitch<const char *>(Name)
      .Case("eq", "==")
      .Case("ne", "!=")
      .Case("lt", "<")
      .Case("le", "<=")
      .Case("gt", ">")
      .Default(">=");
}

Expression withoutSuffix(Expression Literal, const ConstantInt *Known) {
  if (Known && Known->getBitWidth() <= 64 && Known->getValue().abs().isIntN(31) &&
      Literal.Text.ends_with('L'))
    Literal.Text.pop_back();
  return Literal;
}

unsigned lanesOf(const Type &Given) { return cast<FixedVectorType>(Given).getNumElements(); }

} // namespace

const char *mathSuffix(const Type &Given) {
  return Given.isFloatTy() ? "f" : Given.isX86_FP80Ty() ? "l" : Given.isFP128Ty() ? "f128" : "";
}

bool printsOperandsOnce(const Instruction &Step) {
  auto IsCompound = [](const Value *Each) {
    return Each->getType()->isVectorTy() || Each->getType()->isStructTy();
  };
  if (IsCompound(&Step) || any_of(Step.operand_values(), IsCompound))
    return false;
  if (const auto *Test = dyn_cast<FCmpInst>(&Step))
    return Test->getPredicate() != CmpInst::FCMP_ONE && Test->getPredicate() != CmpInst::FCMP_UEQ;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&Step))
    return isa<MemIntrinsic>(Call) ||
           is_contained({Intrinsic::fmuladd, Intrinsic::fabs, Intrinsic::sqrt},
                        Call->getIntrinsicID());
  return !isa<AllocaInst>(Step) && !(isa<CallInst>(Step) && cast<CallInst>(Step).isInlineAsm());
}

Expression ValuePrinter::of(const Value &Given) {
  if (auto Found = Variables.find(&Given); Found != Variables.end())
    return Found->second;
  if (const auto *Step = dyn_cast<Operator>(&Given))
    return compute(*Step);
  if (const auto *Known = dyn_cast<Constant>(&Given))
    return constant(*Known);
  File.refuse("an operand that is no value");
  return {};
}

Expression ValuePrinter::bare(const Value &Given) {
  return withoutSuffix(of(Given), dyn_cast<ConstantInt>(&Given));
}

Expression ValuePrinter::condition(const Value &Given, bool Negated) {
  if (!Negated)
    return of(Given);
  if (const auto *Test = dyn_cast<CmpInst>(&Given); Test && !Variables.contains(Test))
    return comparison(Test->getInversePredicate(),
                      {lane(*Test->getOperand(0), 0), lane(*Test->getOperand(1), 0)});
  return negation(of(Given));
}

Expression ValuePrinter::list(Type *Whole, function_ref<std::string(unsigned)> Element) {
  std::vector<std::string> Elements;
  for (unsigned Index : seq(Whole->isVectorTy() ? lanesOf(*Whole) : Whole->getNumContainedTypes()))
    Elements.push_back(Element(Index));
  std::string Type = File.typeOf(Whole);
  return {fmt::format("(({}){{{}}})", Type, join(Elements, ", ")), Type};
}

Expression ValuePrinter::constant(const Constant &Given) {
  Type *Kind = Given.getType();
  if (const auto *Symbol = dyn_cast<GlobalValue>(&Given))
    return File.addressOf(*Symbol);
  std::string Type = File.typeOf(Kind);
  if (Kind->isVectorTy() || Kind->isStructTy())
    return list(Kind, [&](unsigned Index) {
      const Constant &Element = *Given.getAggregateElement(Index);
      return of(Element).givenTo(File.typeOf(Element.getType()));
    });
  if (isa<UndefValue>(Given) && !Kind->isAggregateType())
    return constant(*Constant::getNullValue(Kind));
  if (const auto *Number = dyn_cast<ConstantInt>(&Given); Number && Number->getBitWidth() <= 128)
    return integerLiteral(Number->getValue(), Number->getBitWidth() != 1, Type);
  if (const auto *Number = dyn_cast<ConstantFP>(&Given))
    return floatLiteral(Number->getValueAPF(), *Kind, Type, RoundsAsItRuns);
  if (!isa<ConstantPointerNull>(Given))
    File.refuse("the address of a label");
  return {fmt::format("({})0", Type), Type, Precedence::Unary};
}

ValuePrinter::Operand ValuePrinter::lane(const Value &Given, unsigned Index) {
  Type *Scalar = Given.getType()->getScalarType();
  if (!Given.getType()->isVectorTy())
    return {of(Given), Scalar, dyn_cast<ConstantInt>(&Given)};
  if (const auto *Known = dyn_cast<Constant>(&Given))
    if (const Constant *Element = Known->getAggregateElement(Index))
      return lane(*Element, 0);
  return {
      {fmt::format("{}[{}]", of(Given).atLeast(Precedence::Postfix), Index), File.typeOf(Scalar)},
      Scalar};
}

Expression ValuePrinter::overLanes(const User &Step, unsigned OperandCount,
                                   function_ref<Expression(Operands, Type *)> Scalar) {
  auto Lane = [&](unsigned Index) {
    SmallVector<Operand, 3> Given;
    for (unsigned Number : seq(OperandCount))
      Given.push_back(lane(*Step.getOperand(Number), Index));
    return Scalar(Given, Step.getType()->getScalarType());
  };
  if (!Step.getType()->isVectorTy())
    return Lane(0);
  return list(Step.getType(), [&](unsigned Index) { return Lane(Index).Text; });
}

Expression ValuePrinter::asSigned(const Operand &Given) {
  if (Given.Type->isPointerTy())
    return Given.Printed.as("long");
  if (Given.Type->isIntegerTy(1))
    return {"-" + Given.Printed.atLeast(Precedence::Postfix), "int", Precedence::Unary};
  return Given.Printed;
}

Expression ValuePrinter::asUnsigned(const Operand &Given) {
  if (Given.Type->isIntegerTy(1))
    return Given.Printed;
  std::string Type = unsignedForm(File.typeOf(Given.Type));
  unsigned Bits = Given.Type->getIntegerBitWidth();
  if (Bits > 128)
    return Given.Printed;
  if (Given.Known)
    return integerLiteral(Given.Known->getValue(), false, Type);
  if (isPlainScalar(*Given.Type))
    return Given.Printed.as(Type);
  return infix(Given.Printed.as(Type), "&", integerLiteral(APInt::getAllOnes(Bits), false, Type),
               Type);
}

Expression ValuePrinter::narrow(const Expression &Wide, Type *Wanted) {
  std::string Type = File.typeOf(Wanted);
  if (Wanted->isIntegerTy(1))
    return Wide.Type == Type ? Wide : infix(infix(Wide, "&", {"1"}, "int"), "!=", {"0"}, Type);
  if (!Wanted->isIntegerTy() || isPlainScalar(*Wanted))
    return Wanted->isIntegerTy() ? Wide.as(Type) : Wide;
  return {fmt::format("SPECC_NARROW({}, {}, {})", Type, Wide.Text, Wanted->getIntegerBitWidth()),
          Type};
}

Expression ValuePrinter::arithmetic(unsigned Opcode, Operands Given, Type *Result) {
  std::string Type = File.typeOf(Result);
  Expression Left = Given[0].Printed;
  if (Opcode == Instruction::FNeg)
    return {"-" + Left.atLeast(Precedence::Postfix), Type, Precedence::Unary};
  const ConstantInt *Known = Given[1].Known;
  Expression Right = withoutSuffix(Given[1].Printed, Known);
  if (Opcode == Instruction::FRem)
    return {fmt::format("__builtin_fmod{}({}, {})", mathSuffix(*Result), Left.Text, Right.Text),
            Type};
  if (Result->isFloatingPointTy())
    return infix(Left, operatorOf(Opcode), Right, Type);
  if (Opcode == Instruction::Xor && Known && Known->isMinusOne())
    return Result->isIntegerTy(1)
               ? negation(Left)
               : Expression{"~" + Left.atLeast(Precedence::Unary), Type, Precedence::Unary};
  if (Instruction::isBitwiseLogicOp(Opcode))
    return infix(Left, operatorOf(Opcode), Right, Type);

  if (Opcode == Instruction::Add && Known && Right.Text.starts_with('-')) {
    Opcode = Instruction::Sub;
    Right.Text.erase(0, 1);
  }
  if (is_contained<unsigned>({Instruction::UDiv, Instruction::URem, Instruction::LShr}, Opcode))
    Left = asUnsigned(Given[0]);
  if (Opcode == Instruction::UDiv || Opcode == Instruction::URem)
    Right = asUnsigned(Given[1]);
  // C computes in `int` at least.
  return narrow(infix(Left, operatorOf(Opcode), Right,
                      Result->getIntegerBitWidth() <= 16 ? "int" : Left.Type),
                Result);
}

Expression ValuePrinter::comparison(CmpInst::Predicate Test, Operands Given) {
  Expression Left = Given[0].Printed;
  Expression Right = withoutSuffix(Given[1].Printed, Given[1].Known);
  if (CmpInst::isFPPredicate(Test)) {
    if (Test == CmpInst::FCMP_FALSE || Test == CmpInst::FCMP_TRUE)
      return {Test == CmpInst::FCMP_TRUE ? "1" : "0", "_Bool"};
    if (Test == CmpInst::FCMP_UNO || Test == CmpInst::FCMP_ONE)
      return {fmt::format("__builtin_is{}({}, {})",
                          Test == CmpInst::FCMP_UNO ? "unordered" : "lessgreater", Left.Text,
                          Right.Text),
              "_Bool"};
    if (Test == CmpInst::FCMP_ORD || (CmpInst::isUnordered(Test) && Test != CmpInst::FCMP_UNE))
      return negation(comparison(CmpInst::getInversePredicate(Test), Given));
  } else if (CmpInst::isSigned(Test)) {
    Left = asSigned(Given[0]);
    Right = withoutSuffix(asSigned(Given[1]), Given[1].Known);
  } else if (Given[0].Type->isPointerTy()) {
    // C orders only pointers into one object.
    bool AreAlike = CmpInst::isEquality(Test) && Left.Level == Precedence::Postfix &&
                    (Left.Type == Right.Type || Right.Type == "void *") && Left.Text[0] != '"';
    if (!AreAlike) {
      Left = Left.as("unsigned long");
      Right = Right.as("unsigned long");
    }
  } else if (CmpInst::isUnsigned(Test)) {
    Left = asUnsigned(Given[0]);
    Right = asUnsigned(Given[1]);
  }
  return infix(Left, operatorOf(Test), Right, "_Bool");
}

Expression ValuePrinter::conversion(unsigned Opcode, const Operand &Given, Type *Result) {
  std::string Type = File.typeOf(Result);
  switch (Opcode) {
  case Instruction::ZExt:
  case Instruction::UIToFP:
    return asUnsigned(Given).as(Type);
  case Instruction::SExt:
  case Instruction::SIToFP:
    return asSigned(Given).as(Type);
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    return Given.Printed.as(Type);
  case Instruction::FPToUI:
  case Instruction::FPToSI: {
    // The instruction that Clang would choose, so that a value out of range gives the same bits.
    unsigned Bits = Result->getIntegerBitWidth();
    bool IsUnsigned = Opcode == Instruction::FPToUI;
    if (Bits < 64)
      Type = Bits + IsUnsigned <= 32 ? "int" : "long";
    else if (IsUnsigned)
      Type = unsignedForm(Type);
    return narrow(Given.Printed.as(Type), Result);
  }
  case Instruction::Trunc:
    return narrow(Given.Printed, Result);
  case Instruction::PtrToInt:
    return narrow(Given.Printed.as("long"), Result);
  case Instruction::IntToPtr: {
    Expression Number = Given.Type->isIntegerTy(64) ? Given.Printed : asUnsigned(Given).as("long");
    if (Type == "void *")
      return Number.as(Type);
    if (StringRef Address = Number.Text; Address.consume_back(
            fmt::format(" & {:#x}L", maskTrailingOnes<uint64_t>(SPECC_SHADOW_BITS)))) {
      Address.consume_front("(long)");
      return {fmt::format("SPECC_SHADOW_OF({})", Address.str()), Type};
    }
    return {fmt::format("SPECC_SHADOW_AT({})", Number.Text), Type};
  }
  default:
    File.refuse("a cast between address spaces");
    return {};
  }
}

Expression ValuePrinter::reinterpret(const Value &Given, Type *Result) {
  Type *From = Given.getType();
  if (From->isVectorTy() && From->isIntOrIntVectorTy(1) && lanesOf(*From) <= 64 &&
      Result->isIntegerTy()) {
    std::vector<std::string> Bits;
    for (unsigned Index : seq(lanesOf(*From)))
      Bits.push_back(fmt::format("(long){} << {}", lane(Given, Index).Printed.Text, Index));
    return narrow({join(Bits, " | "), "long", Precedence::Bits}, Result);
  }
  if (From->isIntOrIntVectorTy(1) || Result->isIntOrIntVectorTy(1))
    File.refuse("a vector of bits");
  std::string Type = File.typeOf(Result);
  return narrow(
      {fmt::format("SPECC_BITS({}, {}, {})", Type, File.typeOf(From), of(Given).Text), Type},
      Result);
}

Expression ValuePrinter::choice(Operands Given) {
  const auto &[Test, Then, Else] = std::tie(Given[0].Printed, Given[1].Printed, Given[2].Printed);
  if (Given[1].Type->isIntegerTy(1) && Given[1].Known && Given[1].Known->isOne())
    return infix(Test, "||", Else, "_Bool");
  if (Given[1].Type->isIntegerTy(1) && Given[2].Known && Given[2].Known->isZero())
    return infix(Test, "&&", Then, "_Bool");
  return {fmt::format("{} ? {} : {}", Test.atLeast(Precedence::Comparison),
                      Then.atLeast(Precedence::Sum), Else.as(Then.Type).atLeast(Precedence::Sum)),
          Then.Type, Precedence::Choice};
}

Expression ValuePrinter::element(const GEPOperator &Step) {
  MapVector<Value *, APInt> Scaled;
  APInt Offset(64, 0);
  if (Step.getType()->isVectorTy() || !Step.collectOffset(Layout, 64, Scaled, Offset)) {
    File.refuse("a vector of addresses");
    return {};
  }
  bool IsShadow = Step.getPointerAddressSpace() != 0;
  Type *Item = IsShadow ? nullptr : File.pointeeOf(Step);
  auto Size = int64_t(Item ? Layout.getTypeAllocSize(Item).getFixedValue() : 1);
  if (Offset.srem(Size) != 0 ||
      any_of(Scaled, [&](const auto &Term) { return Term.second.srem(Size) != 0; })) {
    Item = nullptr;
    Size = 1;
  }

  std::optional<Expression> Index;
  auto Add = [&](const Expression &Term, const char *Sign = "+") {
    Index = Index ? infix(*Index, Sign, Term, "long") : Term;
  };
  auto Literal = [](const APInt &Number) {
    return Number.abs().isIntN(31) ? integerLiteral(Number.trunc(32), true, "int")
                                   : integerLiteral(Number, true, "long");
  };
  for (const auto &[Variable, Scale] : Scaled) {
    Expression Term = asSigned(lane(*Variable, 0)).as("long");
    Add(Scale == Size ? Term : infix(Term, "*", Literal(Scale.sdiv(Size)), "long"));
  }
  if (Index && Offset.isNegative())
    Add(Literal(-Offset.sdiv(Size)), "-");
  else if (!Index || !Offset.isZero())
    Add(Literal(Offset.sdiv(Size)));

  Expression Base = of(*Step.getPointerOperand());
  std::string Type = IsShadow ? Base.Type : pointerTo(Item ? File.typeOf(Item) : "char");
  if (Base.Type != "const " + Type)
    Base = Base.as(Type);
  std::string Target = fmt::format("{}[{}]", Base.atLeast(Precedence::Postfix), Index->Text);
  return {"&" + Target, Base.Type, Precedence::Unary, Target};
}

/// Takes a part out of a struct or a vector, or puts one in.
Expression ValuePrinter::member(const Instruction &Step) {
  const Value &Whole = *Step.getOperand(0);
  auto Field = [&](unsigned Index) {
    return fmt::format("{}.f{}", of(Whole).atLeast(Precedence::Postfix), Index);
  };
  if (const auto *Take = dyn_cast<ExtractValueInst>(&Step); Take && Take->getNumIndices() == 1)
    return narrow({Field(Take->getIndices()[0]), File.typeOf(Step.getType())}, Step.getType());
  if (const auto *Put = dyn_cast<InsertValueInst>(&Step); Put && Put->getNumIndices() == 1)
    return list(Step.getType(), [&](unsigned Index) {
      const Value &Given = *Put->getInsertedValueOperand();
      if (Index == Put->getIndices()[0])
        return of(Given).givenTo(File.typeOf(Given.getType()));
      return isa<Constant>(Whole) ? of(*cast<Constant>(Whole).getAggregateElement(Index)).Text
                                  : Field(Index);
    });
  if (isa<ExtractElementInst>(Step))
    return {fmt::format("{}[{}]", of(Whole).Text, bare(*Step.getOperand(1)).Text),
            File.typeOf(Step.getType())};
  if (isa<InsertElementInst>(Step))
    return list(Step.getType(), [&](unsigned Index) {
      Operand Place = lane(*Step.getOperand(2), 0);
      std::string New = of(*Step.getOperand(1)).Text;
      std::string Old = lane(Whole, Index).Printed.Text;
      if (Place.Known)
        return Place.Known->equalsInt(Index) ? New : Old;
      return fmt::format("{} == {} ? {} : {}", Place.Printed.Text, Index, New, Old);
    });
  if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&Step))
    return list(Step.getType(), [&](unsigned Index) {
      unsigned From = std::max(Shuffle->getMaskValue(Index), 0);
      unsigned Lanes = lanesOf(*Whole.getType());
      return lane(*Step.getOperand(From / Lanes), From % Lanes).Printed.Text;
    });
  File.refuse(Twine("LLVM's instruction ") + Step.getOpcodeName());
  return {};
}

Expression ValuePrinter::compute(const Operator &Step) {
  unsigned Opcode = Step.getOpcode();
  if (Instruction::isBinaryOp(Opcode) || Instruction::isUnaryOp(Opcode)) {
    Type *Result = Step.getType();
    if (Result->isVectorTy() && Instruction::isBinaryOp(Opcode) &&
        isPowerOf2_32(lanesOf(*Result)) && !Result->isIntOrIntVectorTy(1) &&
        !Instruction::isShift(Opcode) && !Instruction::isIntDivRem(Opcode) &&
        Opcode != Instruction::FRem)
      return infix(of(*Step.getOperand(0)), operatorOf(Opcode), of(*Step.getOperand(1)),
                   File.typeOf(Result));
    return overLanes(Step, Step.getNumOperands(),
                     [&](Operands Given, Type *Lane) { return arithmetic(Opcode, Given, Lane); });
  }
  if (Opcode == Instruction::BitCast)
    return reinterpret(*Step.getOperand(0), Step.getType());
  if (Instruction::isCast(Opcode))
    return overLanes(
        Step, 1, [&](Operands Given, Type *Lane) { return conversion(Opcode, Given[0], Lane); });
  switch (Opcode) {
  case Instruction::ICmp:
  case Instruction::FCmp:
    return overLanes(Step, 2, [&](Operands Given, Type *) {
      return comparison(cast<CmpInst>(Step).getPredicate(), Given);
    });
  case Instruction::Select:
    return overLanes(Step, 3, [&](Operands Given, Type *) { return choice(Given); });
  case Instruction::Freeze:
    return of(*Step.getOperand(0));
  case Instruction::GetElementPtr:
    return element(cast<GEPOperator>(Step));
  case Instruction::Load:
    return load(cast<LoadInst>(Step));
  case Instruction::Store:
    return store(cast<StoreInst>(Step));
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg:
  case Instruction::Fence:
    return atomic(cast<Instruction>(Step));
  case Instruction::Call:
    return call(cast<CallInst>(Step));
  default:
    if (isa<Instruction>(Step))
      return member(cast<Instruction>(Step));
    File.refuse("a constant that is computed from vectors");
    return {};
  }
}

} // namespace specc
