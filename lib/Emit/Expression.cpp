#include "Emit/Expression.h"

#include <fmt/format.h>

namespace specc {
namespace {

Precedence precedenceOf(std::string_view Operator) {
  if (Operator == "&&" || Operator == "||")
    return Precedence::Logic;
  if (Operator == "+" || Operator == "-")
    return Precedence::Sum;
  if (Operator == "*" || Operator == "/" || Operator == "%")
    return Precedence::Product;
  if (Operator == "&" || Operator == "|" || Operator == "^" || Operator == "<<" || Operator == ">>")
    return Precedence::Bits;
  return Precedence::Comparison;
}

} // namespace

std::string Expression::atLeast(Precedence Needed) const {
  return Level < Needed ? "(" + Text + ")" : Text;
}

Expression Expression::as(std::string_view Wanted) const {
  if (Wanted == Type)
    return *this;
  return {fmt::format("({}){}", Wanted, atLeast(Precedence::Unary)), std::string(Wanted),
          Precedence::Unary};
}

std::string Expression::givenTo(std::string_view Wanted) const {
  bool Converts = !Wanted.ends_with('*') || Wanted == "void *" || Type == "void *";
  return Converts && !Type.starts_with("const ") ? Text : as(Wanted).Text;
}

Expression Expression::pointee(std::string_view Wanted) const {
  std::string Address = pointerTo(Wanted);
  bool Fits = Type == Address || Type == "const " + Address;
  if (Fits && !Target.empty())
    return {Target, std::string(Wanted)};
  return {"*" + (Fits ? *this : as(Address)).atLeast(Precedence::Unary), std::string(Wanted),
          Precedence::Unary};
}

Expression infix(const Expression &Left, std::string_view Operator, const Expression &Right,
                 std::string Type) {
  Precedence Level = precedenceOf(Operator);
  bool Chains = Level == Precedence::Sum || Level == Precedence::Product;
  Precedence Tighter = Level == Precedence::Bits ? Precedence::Unary : Precedence(int(Level) + 1);
  return {fmt::format("{} {} {}", Left.atLeast(Chains ? Level : Tighter), Operator,
                      Right.atLeast(Tighter)),
          std::move(Type), Level};
}

Expression negation(const Expression &Condition) {
  return {"!" + Condition.atLeast(Precedence::Postfix), "_Bool", Precedence::Comparison};
}

std::string pointerTo(std::string_view Type) { return declaration(Type, "*"); }

std::string declaration(std::string_view Type, std::string_view Name) {
  return fmt::format("{}{}{}", Type, Type.ends_with('*') ? "" : " ", Name);
}

} // namespace specc
