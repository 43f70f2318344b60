// A call of `printf` as data, so that the master can make it. glibc hands a stream its text
// piece by piece, and a small buffer flushes where the pieces end.
#ifndef SPECC_RUNTIME_LIBRARY_PRINTCALL_H
#define SPECC_RUNTIME_LIBRARY_PRINTCALL_H

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace specc {

class PrintCall {
public:
  /// Forgets the arguments so far.
  void begin(std::string_view NewFormat);

  void add(long Value) { Words.push_back(Value); }
  void add(double Value);
  void add(long double Value);
  /// A pointer to a terminated copy of the bytes.
  void addCopy(std::string_view Pointee);

  /// Uses the arguments up.
  void printTo(FILE *Stream);

  static void fields(auto &Self, auto &Visit) {
    Visit(Self.Format, Self.Words, Self.Pointers, Self.Pointees);
  }

private:
  std::string Format;
  /// As the arguments would lie on the stack.
  std::vector<uint64_t> Words;
  /// Which words are offsets in `Pointees`.
  std::vector<size_t> Pointers;
  std::string Pointees;
};

} // namespace specc

#endif
