// Loads, stores and atomic operations.
#include "Emit/Values.h"

#include <fmt/format.h>

using namespace llvm;

namespace specc {
namespace {

const char *orderOf(AtomicOrdering Order) {
  constexpr std::array Names{"__ATOMIC_RELAXED", "__ATOMIC_CONSUME", "__ATOMIC_ACQUIRE",
                             "__ATOMIC_RELEASE", "__ATOMIC_ACQ_REL", "__ATOMIC_SEQ_CST"};
  return Names.at(size_t(toCABI(Order)));
}

} // namespace

std::optional<Expression> ValuePrinter::object(const Value &Address, Type *Held, Align Alignment,
                                               bool IsVolatile) {
  std::string Type = File.typeOf(Held);
  Expression Where = of(Address);
  if (Address.getType()->getPointerAddressSpace() != 0)
    return Expression{fmt::format("SPECC_SHADOW({}, {})", Type, Where.Text), Type};
  if (Held->isVectorTy() && Held->isIntOrIntVectorTy(1))
    File.refuse("a vector of bits");
  bool IsWhole = isPlainScalar(*Held) || Held->isIntegerTy(1);
  if (IsVolatile) {
    if (!IsWhole)
      File.refuse("a volatile access of an odd size");
    return Expression{Where.pointee(Type + " volatile").Text, Type, Precedence::Unary};
  }
  if (!IsWhole)
    return std::nullopt;
  if (Alignment < Layout.getABITypeAlign(Held))
    return Expression{fmt::format("SPECC_UNALIGNED({}, {})", Type, Where.Text), Type};
  if (Held->isIntegerTy(8) && StringRef(Where.Type).ends_with("char *") &&
      !StringRef(Where.Type).contains("signed")) // Printed code is compiled with a signed `char`.
    return Expression{Where.pointee("char").Text, Type, Precedence::Unary};
  return Where.pointee(Type);
}

Expression ValuePrinter::load(const LoadInst &Step) {
  Type *Held = Step.getType();
  std::string Type = File.typeOf(Held);
  const Value &Address = *Step.getPointerOperand();
  if (Step.isAtomic())
    return atomic(Step);
  if (std::optional<Expression> Whole = object(Address, Held, Step.getAlign(), Step.isVolatile()))
    return narrow(*Whole, Held);
  return narrow({fmt::format("SPECC_LOAD({}, {}, {})", Type, of(Address).Text,
                             Layout.getTypeStoreSize(Held).getFixedValue()),
                 Type},
                Held);
}

Expression ValuePrinter::store(const StoreInst &Step) {
  const Value &Stored = *Step.getValueOperand();
  Type *Held = Stored.getType();
  std::string Type = File.typeOf(Held);
  const Value &Address = *Step.getPointerOperand();
  if (Step.isAtomic())
    return atomic(Step);
  if (std::optional<Expression> Whole = object(Address, Held, Step.getAlign(), Step.isVolatile()))
    return {fmt::format("{} = {}", Whole->Text, bare(Stored).givenTo(Type))};
  return {fmt::format("SPECC_STORE({}, {}, {}, {})", Type, of(Address).givenTo("void *"),
                      Layout.getTypeStoreSize(Held).getFixedValue(), bare(Stored).givenTo(Type))};
}

Expression ValuePrinter::atomic(const Instruction &Step) {
  if (const auto *Fence = dyn_cast<FenceInst>(&Step))
    return {fmt::format("__atomic_{}_fence({})",
                        Fence->getSyncScopeID() == SyncScope::SingleThread ? "signal" : "thread",
                        orderOf(Fence->getOrdering()))};
  bool IsStore = isa<StoreInst>(Step);
  Type *Held = isa<LoadInst>(Step) ? Step.getType() : Step.getOperand(IsStore ? 0 : 1)->getType();
  if (Held->isFloatingPointTy())
    File.refuse("an atomic floating-point number");
  std::string Type = File.typeOf(Held);
  std::string Address = of(*Step.getOperand(IsStore ? 1 : 0)).as(pointerTo(Type)).Text;
  auto Given = [&](unsigned Index) { return of(*Step.getOperand(Index)).givenTo(Type); };

  if (const auto *Load = dyn_cast<LoadInst>(&Step))
    return {fmt::format("__atomic_load_n({}, {})", Address, orderOf(Load->getOrdering())), Type};
  if (const auto *Store = dyn_cast<StoreInst>(&Step))
    return {fmt::format("__atomic_store_n({}, {}, {})", Address, Given(0),
                        orderOf(Store->getOrdering()))};
  if (isa<AtomicCmpXchgInst>(Step)) {
    std::string Pair = File.typeOf(Step.getType());
    return {fmt::format("SPECC_EXCHANGE_IF({}, {}, {}, {})", Pair, Address, Given(1), Given(2)),
            Pair};
  }
  const auto &Update = cast<AtomicRMWInst>(Step);
  StringRef Name = AtomicRMWInst::getOperationName(Update.getOperation());
  if (!is_contained({"xchg", "add", "sub", "and", "nand", "or", "xor"}, Name))
    File.refuse("an atomic " + Name);
  return {fmt::format("__atomic_{}({}, {}, {})",
                      Name == "xchg" ? "exchange_n" : "fetch_" + Name.str(), Address, Given(1),
                      orderOf(Update.getOrdering())),
          Type};
}

} // namespace specc
