// The command line: Clang's, plus the slave's name and specc's own options.
#ifndef SPECC_DRIVER_OPTIONS_H
#define SPECC_DRIVER_OPTIONS_H

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace specc {

using Words = std::vector<std::string>;

enum class Action : uint8_t {
  Help,
  Version,
  /// Clang does it alone, as for `-E` and `--version`.
  Forward,
  Compile,
  Link,
  /// Only remarks and a graph, for a compilation database.
  Study,
};

struct Input {
  enum class Kind : uint8_t { Source, Preprocessed, Other };

  std::string Path;
  Kind What = Kind::Other;
  /// Its place in the link line.
  size_t Position = 0;
};

struct Options {
  Action Wanted = Action::Link;
  std::string Master;
  std::string Slave;
  std::string SourceFolder;
  std::string GraphFile;
  std::string Database;
  /// Not empty: the one function to report on.
  std::string Function;
  /// Scales the compiler's budget for copies of code.
  unsigned Effort = 1;
  /// Build a pair that checks each proof as it runs.
  bool Verifies = false;
  /// A fault of specc's own is an error, and not a reason to build sequentially.
  bool ChecksItself = false;
  bool RemarkPassed = false;
  bool RemarkMissed = false;

  std::vector<Input> Inputs;
  /// All that is meant for Clang but the output, in order.
  Words LinkLine;
  /// The same without inputs.
  Words Flags;
  /// Those that still matter once a file is preprocessed.
  Words CodeFlags;
  /// A library other than the C library's own parts is linked.
  bool LinksLibraries = false;
  /// Libraries that are loaded later can see the program's names.
  bool ExportsNames = false;
  /// An option for the linker may give names another meaning.
  bool SteersLinker = false;
  /// Not empty: an option that rules out the runtime.
  std::string Incompatible;
};

llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> Arguments);

extern const char *const Usage;

} // namespace specc

#endif
