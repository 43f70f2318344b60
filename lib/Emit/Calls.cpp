// Calls of functions, of intrinsics and of inline assembly.
#include "Emit/Values.h"

#include "Rewrite/Sources.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace specc {
namespace {

/// Without the types of an overloaded one. A constrained one computes what its plain form does.
StringRef plainNameOf(const CallInst &Call) {
  StringRef Name = Intrinsic::getBaseName(Call.getIntrinsicID());
  Name.consume_front("llvm.");
  Name.consume_front("experimental.constrained.");
  return Name;
}

std::optional<unsigned> opcodeNamed(StringRef Name) {
  for (unsigned Opcode : seq<unsigned>(Instruction::UnaryOpsBegin, Instruction::CastOpsEnd))
    if (Name == Instruction::getOpcodeName(Opcode))
      return Opcode;
  return std::nullopt;
}

/// From LLVM's `$0` and `${0:k}` to GCC's `%0` and `%k0`.
std::string assemblyTemplate(StringRef Text) {
  static const Regex Operand("^\\$(([0-9]+)|\\{([0-9]*):([a-zA-Z]*)\\}|\\{([0-9]+)\\})");
  std::string Made;
  while (!Text.empty()) {
    SmallVector<StringRef> Parts;
    if (Text.consume_front("${:uid}")) {
      Made += "%=";
    } else if (Operand.match(Text, &Parts)) {
      Made += ("%" + Parts[4] + Parts[2] + Parts[3] + Parts[5]).str();
      Text = Text.drop_front(Parts[0].size());
    } else if (Text.size() > 1 && Text[0] == '$') {
      Made += Text[1] == '(' ? '{' : Text[1] == ')' ? '}' : Text[1];
      Text = Text.drop_front(2);
    } else {
      Made += (StringRef("%{|}").contains(Text[0]) ? "%" : "") + Text.take_front().str();
      Text = Text.drop_front();
    }
  }
  return Made;
}

/// Empty for a register that no letter names.
StringRef constraintLetters(StringRef Code) {
  return StringSwitch<StringRef>(Code)
      .Case("{ax}", "a")
      .Case("{bx}", "b")
      .Case("{cx}", "c")
      .Case("{dx}", "d")
      .Case("{si}", "S")
      .Case("{di}", "D")
      .Case("{st}", "t")
      .StartsWith("{", "")
      .Default(Code);
}

} // namespace

bool isHint(const Instruction &Step) {
  const auto *Call = dyn_cast<IntrinsicInst>(&Step);
  if (!Call)
    return false;
  // The statements reuse the room of a variable-length array.
  return (Call->isAssumeLikeIntrinsic() && Call->getType()->isVoidTy()) ||
         is_contained({Intrinsic::stackrestore, Intrinsic::donothing, Intrinsic::invariant_start},
                      Call->getIntrinsicID());
}

Expression ValuePrinter::call(const CallInst &Step) {
  if (Step.isInlineAsm())
    return assembly(Step);
  if (isa<IntrinsicInst>(Step))
    return intrinsic(Step);
  if (Step.isMustTailCall() || Step.canReturnTwice())
    File.refuse("a call that is tied to its function's stack");
  const Function *Callee = Step.getCalledFunction();
  if (!is_contained<unsigned>({CallingConv::C, CallingConv::Fast, CallingConv::Cold},
                              Step.getCallingConv()) &&
      !(Callee && Callee->getName().starts_with("specc_")))
    File.refuse("another calling convention");

  FileScope::Signature Passed =
      Callee ? File.signatureOf(*Callee)
             : File.signatureOf(*Step.getFunctionType(), Step.getAttributes());
  std::string Name;
  if (Callee) {
    Name = File.calleeName(*Callee);
  } else {
    // A call without a prototype has a type of its own.
    const auto *Named = dyn_cast<Function>(Step.getCalledOperand());
    Name = fmt::format("(({}){})", Passed.declare("(*)"),
                       Named ? fmt::format("SPECC_OPAQUE((void *){})", File.calleeName(*Named))
                             : of(*Step.getCalledOperand()).atLeast(Precedence::Unary));
  }

  SmallVector<Type *> Types;
  for (const Value *Each : Step.args())
    Types.push_back(Each->getType());
  std::vector<std::string> Parameters =
      File.signatureOf(*FunctionType::get(Step.getType(), Types, false), Step.getAttributes())
          .Parameters;
  copy(Passed.Parameters, Parameters.begin());
  std::vector<std::string> Arguments;
  for (auto [Index, Given] : enumerate(Step.args()))
    if (Step.isByValArgument(Index))
      Arguments.push_back(of(*Given).pointee(Parameters[Index]).Text);
    else
      Arguments.push_back((Index < Passed.Parameters.size() ? bare(*Given) : of(*Given))
                              .givenTo(Parameters[Index]));
  return narrow({fmt::format("{}({})", Name, join(Arguments, ", ")), Passed.Result},
                Step.getType());
}

Expression ValuePrinter::assembly(const CallInst &Step) {
  const auto &Code = *cast<InlineAsm>(Step.getCalledOperand());
  if (Code.getDialect() != InlineAsm::AD_ATT)
    File.refuse("inline assembly in Intel's syntax");
  std::vector<std::string> Outputs;
  std::vector<std::string> Inputs;
  std::vector<std::string> Clobbers;
  unsigned NextArgument = 0;
  unsigned NextResult = 0;
  for (const InlineAsm::ConstraintInfo &Each : Code.ParseConstraints()) {
    if (Each.Type == InlineAsm::isClobber) {
      // Clang adds the flags to every statement, and GCC assumes them.
      if (StringRef Name = StringRef(Each.Codes.front()).trim("{}");
          !is_contained({"dirflag", "fpsr", "flags"}, Name))
        Clobbers.push_back(quoteForC(Name));
      continue;
    }
    bool IsOutput = Each.Type == InlineAsm::isOutput;
    std::string Letters = IsOutput ? Each.isEarlyClobber ? "=&" : "=" : "";
    for (StringRef Alternative : Each.Codes) {
      if (constraintLetters(Alternative).empty())
        File.refuse("inline assembly on the register " + Alternative.trim("{}"));
      Letters += constraintLetters(Alternative);
    }
    if (Each.isMultipleAlternative || Each.Type == InlineAsm::isLabel)
      File.refuse("inline assembly with alternatives or labels");

    std::string Operand;
    if (Each.isIndirect) {
      Type *Held = Step.getParamElementType(NextArgument);
      Expression Address = of(*Step.getArgOperand(NextArgument++));
      Operand = isPlainScalar(*Held) ? Address.pointee(File.typeOf(Held)).Text
                                     : fmt::format("*(char (*)[{}]){}",
                                                   Layout.getTypeAllocSize(Held).getFixedValue(),
                                                   Address.atLeast(Precedence::Unary));
    } else if (IsOutput) {
      Operand = Step.getType()->isStructTy() ? fmt::format("specc_result.f{}", NextResult++)
                                             : "specc_result";
    } else {
      Operand = of(*Step.getArgOperand(NextArgument++)).Text;
    }
    (IsOutput ? Outputs : Inputs).push_back(fmt::format("\"{}\"({})", Letters, Operand));
  }
  std::string Text =
      fmt::format("__asm__ {}({} : {} : {} : {})", Code.hasSideEffects() ? "__volatile__" : "",
                  quoteForC(assemblyTemplate(Code.getAsmString())), join(Outputs, ", "),
                  join(Inputs, ", "), join(Clobbers, ", "));
  if (Step.getType()->isVoidTy())
    return {Text};
  std::string Type = File.typeOf(Step.getType());
  return {fmt::format("({{ {}; {}; specc_result; }})", declaration(Type, "specc_result"), Text),
          Type};
}

std::optional<Expression> ValuePrinter::memoryIntrinsic(const CallInst &Step) {
  StringRef Name = plainNameOf(Step);
  auto Address = [&](unsigned Index) { return of(*Step.getArgOperand(Index)).givenTo("void *"); };
  auto Number = [&](unsigned Index) { return bare(*Step.getArgOperand(Index)).Text; };
  auto List = [&](unsigned Index) { return "*(__builtin_va_list *)" + Number(Index); };
  if (const auto *Block = dyn_cast<MemIntrinsic>(&Step))
    return Expression{fmt::format("{}{}({}, {}, {})",
                                  Block->isVolatile() ? "SPECC_VOLATILE_" : "__builtin_",
                                  Name.split('.').first.str(), Address(0),
                                  isa<MemSetInst>(Block) ? Number(1) : Address(1), Number(2))};
  if (Name == "prefetch")
    return Expression{
        fmt::format("__builtin_prefetch({}, {}, {})", Address(0), Number(1), Number(2))};
  if (Name == "va_start") {
    const Argument &Last = *std::prev(Step.getFunction()->arg_end());
    if (Last.hasByValAttr() || Last.getType()->isFloatTy() ||
        (Last.getType()->isIntegerTy() && Last.getType()->getIntegerBitWidth() < 32))
      File.refuse("variable arguments after a struct or a narrow number");
    return Expression{fmt::format("__builtin_va_start({}, {})", List(0), of(Last).Text)};
  }
  if (Name == "va_copy")
    return Expression{fmt::format("__builtin_va_copy({}, {})", List(0), List(1))};
  if (Name == "va_end")
    return Expression{fmt::format("__builtin_va_end({})", List(0))};
  return std::nullopt;
}

Expression ValuePrinter::intrinsic(const CallInst &Step) {
  StringRef Name = plainNameOf(Step);
  if (std::optional<Expression> Access = memoryIntrinsic(Step))
    return *Access;
  if (is_contained({"threadlocal.address", "expect", "expect.with.probability", "ssa.copy",
                    "ptr.annotation", "annotation", "arithmetic.fence"},
                   Name))
    return of(*Step.getArgOperand(0));
  if (is_contained({"stacksave", "is.constant"}, Name))
    return constant(*Constant::getNullValue(Step.getType()));
  if (Name == "objectsize") // It is unknown, as the least or as the most.
    return constant(*ConstantInt::getSigned(
        Step.getType(), cast<ConstantInt>(Step.getArgOperand(1))->isOne() ? 0 : -1));
  if (Name == "trap")
    return {"__builtin_trap()"};
  if (Name == "get.rounding")
    return {"SPECC_ROUNDING()", "int"};

  if (Name.consume_back(".with.overflow") && Step.getOperand(0)->getType()->isIntegerTy() &&
      isPlainScalar(*Step.getOperand(0)->getType())) {
    auto Given = [&](unsigned Index) {
      Operand Term = lane(*Step.getOperand(Index), 0);
      return Name.front() == 'u' ? asUnsigned(Term) : Term.Printed;
    };
    std::string Pair = File.typeOf(Step.getType());
    return {fmt::format("SPECC_CHECKED({}, {}, {}, {}, {})", Name.drop_front().str(), Pair,
                        Given(0).Type, Given(0).Text, Given(1).Text),
            Pair};
  }
  auto Count = unsigned(count_if(Step.args(), [](const Value *Each) {
    return !Each->getType()->isMetadataTy(); // These come last.
  }));
  return overLanes(Step, Count,
                   [&](Operands Given, Type *Lane) { return scalarIntrinsic(Step, Given, Lane); });
}

std::optional<Expression> ValuePrinter::integerIntrinsic(StringRef Name, Operands Given,
                                                         Type *Result) {
  // {0} and {1} are signed, {2} and {3} unsigned, {4} is the width and {5} a count.
  StringRef Form = StringSwitch<StringRef>(Name)
                       .Case("smax", "{0} > {1} ? {0} : {1}")
                       .Case("smin", "{0} < {1} ? {0} : {1}")
                       .Case("umax", "{2} > {3} ? {0} : {1}")
                       .Case("umin", "{2} < {3} ? {0} : {1}")
                       .Case("abs", "{0} < 0 ? 0 - {0} : {0}")
                       .Case("scmp", "({0} > {1}) - ({0} < {1})")
                       .Case("ucmp", "({2} > {3}) - ({2} < {3})")
                       .Case("usub.sat", "{2} > {3} ? {0} - {1} : 0")
                       .Case("uadd.sat", "SPECC_SATURATE((__int128){2} + {3}, 0, {4})")
                       .Case("sadd.sat", "SPECC_SATURATE((__int128){0} + {1}, 1, {4})")
                       .Case("ssub.sat", "SPECC_SATURATE((__int128){0} - {1}, 1, {4})")
                       .Case("ctpop", "__builtin_popcountl({2})")
                       .Case("ctlz", "{0} == 0 ? {4} : __builtin_clzl({2}) - (64 - {4})")
                       .Case("cttz", "{0} == 0 ? {4} : __builtin_ctzl({2})")
                       .Case("bswap", "__builtin_bswap64({2}) >> (64 - {4})")
                       .Case("bitreverse", "specc_reverse_bits({2}) >> (64 - {4})")
                       .Case("fshl", "{2} << ({5} % {4}) | {3} >> 1 >> ({4} - 1 - {5} % {4})")
                       .Case("fshr", "{3} >> ({5} % {4}) | {2} << 1 << ({4} - 1 - {5} % {4})")
                       .Default("");
  if (Form.empty())
    return std::nullopt;
  unsigned Bits = Given[0].Type->getIntegerBitWidth();
  if (Bits > 64 && (Form.contains("__") || Form.contains("specc")))
    return std::nullopt;
  // Compilers know a rotation by this form.
  if (Name.starts_with("fsh") && Given[0].Printed.Text == Given[1].Printed.Text &&
      isPowerOf2_32(Bits))
    Form = Name == "fshl" ? "{2} << ({5} & ({4} - 1)) | {2} >> (-{5} & ({4} - 1))"
                          : "{2} >> ({5} & ({4} - 1)) | {2} << (-{5} & ({4} - 1))";
  const Operand &Second = Given[std::min<size_t>(1, Given.size() - 1)];
  auto Text = [](const Expression &Term) { return Term.atLeast(Precedence::Unary); };
  bool KeepsType = Name.ends_with("max") || Name.ends_with("min");
  return narrow({fmt::format(fmt::runtime(std::string_view(Form)), Text(asSigned(Given[0])),
                             Text(asSigned(Second)), Text(asUnsigned(Given[0])),
                             Text(asUnsigned(Second)), Bits, Text(asUnsigned(Given.back()))),
                 KeepsType && Bits != 1 ? File.typeOf(Result) : "", Precedence::Choice},
                Result);
}

Expression ValuePrinter::scalarIntrinsic(const CallInst &Step, Operands Given, Type *Result) {
  StringRef Name = plainNameOf(Step);
  if (const auto *Test = dyn_cast<ConstrainedFPCmpIntrinsic>(&Step))
    return comparison(Test->getPredicate(), Given);
  if (std::optional<unsigned> Opcode = opcodeNamed(Name))
    return Instruction::isCast(*Opcode) ? conversion(*Opcode, Given[0], Result)
                                        : arithmetic(*Opcode, Given, Result);
  if (!Given.empty() && Given[0].Type->isIntegerTy())
    if (std::optional<Expression> Computed = integerIntrinsic(Name, Given, Result))
      return *Computed;

  std::string Type = File.typeOf(Result);
  if (Name == "fmuladd") { // Clang fuses exactly where the processor can.
    StringRef Features = Step.getFunction()->getFnAttribute("target-features").getValueAsString();
    if (!Features.contains("+fma") || !(Result->isFloatTy() || Result->isDoubleTy()))
      return infix(infix(Given[0].Printed, "*", Given[1].Printed, Type), "+", Given[2].Printed,
                   Type);
    Name = "fma";
  }
  if (Name == "is.fpclass" && !Given[0].Type->isFP128Ty())
    return {fmt::format("SPECC_HAS_CLASS({}, {:#x})", Given[0].Printed.Text,
                        Given[1].Known->getZExtValue()),
            Type};
  Name = Name == "minnum" ? "fmin" : Name == "maxnum" ? "fmax" : Name;
  constexpr StringRef Maths =
      "sqrt fabs copysign floor ceil trunc rint nearbyint round roundeven "
      "lround llround lrint llrint fmin fmax fma sin cos tan exp exp2 exp10 "
      "log log2 log10 pow powi ldexp";
  if (!is_contained(split(Maths, ' '), Name) || Given[0].Type->isFP128Ty()) {
    File.refuse("the intrinsic " + Intrinsic::getBaseName(Step.getIntrinsicID()));
    return {};
  }
  std::vector<std::string> Arguments;
  for (const Operand &Each : Given)
    Arguments.push_back(Each.Printed.Text);
  return Expression{fmt::format("__builtin_{}{}({})", Name.str(), mathSuffix(*Given[0].Type),
                                join(Arguments, ", ")),
                    Result->isIntegerTy() ? "long" : Type}
      .as(Type);
}

} // namespace specc
