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
  /// Clang does it alone, as for `-E` and `--version`.
  Forward,
  Compile,
  Link,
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
  /// Not empty: an option that rules out the runtime.
  std::string Incompatible;
};

llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> Arguments);

extern const char *const Usage;

} // namespace specc

#endif
