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
enum class HiddenState : uint8_t { None, Random, Rand48, Input, Output, Clock, Token, Errno };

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
  /// Called with pointers into the first argument, and with the argument after it.
  Comparator = 'k',
  /// Reads a format, which tells what it does with the arguments after it.
  PrintFormat = 'P',
  ScanFormat = 'S',
  /// Reads it, and whatever has escaped. A `va_list` is also written through if its format says so.
  Indirect = 'v',
  /// It escapes, and the function may read and write whatever has.
  Shares = 'x',
  /// The mode in which it opens a file. Only calls with a constant one for reading are known.
  Mode = 'o',
};

enum class Result : uint8_t {
  Value,
  IntoFirst,
  NewBlock,
  FilledBlock,
  /// A pointer to constants of the library.
  Table,
  /// A pointer to whatever has escaped, or to memory that is not the program's.
  Unseen,
};

/// Some calls can do more on the master than their stand-ins allow a task. They are no part of a
/// sequence, and in a loop the runtime is told before the master makes one.
enum class Watch : uint8_t {
  None,
  /// In a loop it needs no word to the runtime.
  Harmless,
  /// Tasks may be using the stream, or the file behind the descriptor, that is its first argument.
  Stream,
  Descriptor,
  /// It belongs to another library than C's. A task runs a translation of its machine code.
  Foreign,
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
  Watch Watched = Watch::None;
  /// It reads two ranges of the size that its third argument gives. They are tracked as loads
  /// are, since Clang may expand the call, and then gets other values than the library.
  bool ComparesBytes = false;
  /// It reads at least one byte of each text, and the stand-in does nothing but report them.
  bool OnlyReadsText = false;

  Role roleOf(size_t Argument) const { return Role(Roles[std::min(Argument, Roles.size() - 1)]); }
  bool allocates() const { return Returns == Result::NewBlock || Returns == Result::FilledBlock; }
  bool isForeign() const { return Watched == Watch::Foreign; }
  /// On the master, and so it may map or unmap memory.
  bool mayUseAllocator() const {
    return allocates() || Roles.find_first_of("fknxPS") != std::string_view::npos ||
           Hidden == HiddenState::Output || Hidden == HiddenState::Input;
  }
  /// A second call would not give the same, even from the same state.
  bool isUnrepeatable() const { return allocates() || Hidden == HiddenState::Clock; }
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
