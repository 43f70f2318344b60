#include "library/PrintCall.h"

#include "memory/Layout.h"

#include <bit>
#include <cstdarg>
#include <cstring>

namespace specc {

void PrintCall::begin(std::string_view NewFormat) {
  Format = NewFormat;
  Words.clear();
  Pointers.clear();
  Pointees.clear();
}

void PrintCall::add(double Value) { Words.push_back(std::bit_cast<uint64_t>(Value)); }

void PrintCall::add(long double Value) {
  constexpr size_t Length = sizeof Value / sizeof(uint64_t);
  Words.resize(alignUp(Words.size(), Length) + Length);
  std::memcpy(&Words[Words.size() - Length], &Value, sizeof Value);
}

void PrintCall::addCopy(std::string_view Pointee) {
  Pointers.push_back(Words.size());
  Words.push_back(Pointees.size());
  Pointees.append(Pointee).push_back('\0');
}

void PrintCall::printTo(FILE *Stream) {
  for (size_t Index : Pointers)
    Words[Index] += addressOf(Pointees.data());
  // A list of the x86-64 ABI, all of whose arguments are on the stack.
  constexpr unsigned PastIntegerRegisters = 48;
  constexpr unsigned PastVectorRegisters = 176;
  va_list Arguments{{PastIntegerRegisters, PastVectorRegisters, Words.data(), nullptr}};
  std::vfprintf(Stream, Format.c_str(), Arguments);
}

} // namespace specc
