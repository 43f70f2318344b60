// For each line of hexadecimal bytes, prints what the runtime's decoder makes of them.
#include "foreign/Instruction.h"

#include <array>
#include <iostream>
#include <sstream>
#include <vector>

int main() {
  constexpr std::array Uses{"none", "read", "write", "update"};
  constexpr std::array Flags{"keeps", "reads", "sets"};
  for (std::string Line; std::getline(std::cin, Line);) {
    std::vector<uint8_t> Bytes;
    std::istringstream Words(Line);
    for (unsigned Byte = 0; Words >> std::hex >> Byte;)
      Bytes.push_back(Byte);
    Bytes.resize(Bytes.size() + 16);
    if (std::optional<specc::x86::Instruction> Step = specc::x86::decode(Bytes))
      std::cout << Step->Bytes.size() << ' ' << Uses.at(size_t(Step->Uses)) << ' '
                << int(Step->Size) << ' ' << Step->MayMoveStack << ' '
                << Flags.at(size_t(Step->Does)) << '\n';
    else
      std::cout << "unknown\n";
  }
}
