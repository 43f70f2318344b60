// The one table of what C library functions do to memory. A function that is not
// in it can run only on the master.
#ifndef SPECC_ANALYSIS_LIBRARY_H
#define SPECC_ANALYSIS_LIBRARY_H

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace specc {

/// State that the library keeps to itself.
enum class HiddenState : uint8_t { None, Random, Rand48, Input, Output, Errno };

/// What a function does with one argument.
enum class Role : char {
  Value = '-',
  Reads = 'r',
  Writes = 'w',
  Updates = 'u',
  /// Reads bytes that end up in the first argument, or in a new block.
  Copies = 'c',
  /// Reads bytes that leave the program, or writes bytes that enter it.
  Sends = 's',
  Receives = 'g',
  /// Receives a pointer into the first argument.
  End = 'e',
  /// Receives a pointer to a new block.
  NewBlock = 'n',
  Frees = 'f',
  /// Copies to a new block, and frees.
  Moves = 'm',
  /// Called with pointers into the first argument.
  Comparator = 'k',
  /// Reads a format, which tells what it does with the arguments after it.
  PrintFormat = 'P',
  ScanFormat = 'S',
};

enum class Result : uint8_t {
  Value,
  IntoFirst,
  NewBlock,
  FilledBlock,
  /// A pointer to constants of the library.
  Table,
};

struct LibraryFunction {
  /// One letter for each argument. The last stands for any further ones too.
  std::string_view Roles = "-";
  Result Returns = Result::Value;
  HiddenState Hidden = HiddenState::None;
  /// The runtime's replacement for tasks, without its prefix. Empty if the
  /// function can be called as it is.
  std::string_view StandIn;
  /// It only reads its hidden state.
  bool KeepsHidden = false;
  /// It reads two ranges of the size that its third argument gives. They are tracked as loads
  /// are, since Clang may expand the call, and then gets other values than the library.
  bool ComparesBytes = false;
  /// It reads at least one byte of each text, and the stand-in does nothing but report them.
  bool OnlyReadsText = false;

  Role roleOf(size_t Argument) const { return Role(Roles[std::min(Argument, Roles.size() - 1)]); }
  bool allocates() const { return Returns == Result::NewBlock || Returns == Result::FilledBlock; }
};

/// An attribute of a declaration that has a name of the C library, but that the linker binds to
/// other code.
constexpr const char *ReplacedMark = "specc-replaced";

/// Null for an unknown function.
const LibraryFunction *findLibraryFunction(std::string_view Name);

/// Whether the name is that of a function of math.h which calls nothing back.
bool isMathFunction(std::string_view Name);

} // namespace specc

#endif
