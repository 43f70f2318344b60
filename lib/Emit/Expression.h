// A C expression as text, with as much of its type and shape as it takes to combine it with others.
#ifndef SPECC_EMIT_EXPRESSION_H
#define SPECC_EMIT_EXPRESSION_H

#include <cstdint>
#include <string>
#include <string_view>

namespace specc {

/// From the loosest. Operators share a level where compilers ask for parentheses between them.
enum class Precedence : uint8_t { Choice, Logic, Bits, Comparison, Sum, Product, Unary, Postfix };

struct Expression {
  std::string Text;
  std::string Type;
  Precedence Level = Precedence::Postfix;
  /// For an address: what it points to, if that has a shorter spelling than `*Text`.
  std::string Target;

  /// In parentheses, if it binds more loosely than that.
  std::string atLeast(Precedence Needed) const;
  Expression as(std::string_view Wanted) const;
  /// For an assignment or an argument, which convert some types by themselves.
  std::string givenTo(std::string_view Wanted) const;
  /// The object of that type at this address.
  Expression pointee(std::string_view Wanted) const;
};

Expression infix(const Expression &Left, std::string_view Operator, const Expression &Right,
                 std::string Type);
Expression negation(const Expression &Condition);
std::string pointerTo(std::string_view Type);
/// `double *` and `row` give `double *row`.
std::string declaration(std::string_view Type, std::string_view Name);

} // namespace specc

#endif
