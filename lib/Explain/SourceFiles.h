// The user's files as they were written. The compiler itself keeps only preprocessed text.
#ifndef SPECC_EXPLAIN_SOURCEFILES_H
#define SPECC_EXPLAIN_SOURCEFILES_H

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace specc {

struct SourceLine {
  std::string File;
  /// 0 if it is unknown.
  uint64_t Line = 0;

  /// From "file:line".
  static SourceLine parse(llvm::StringRef Location);
};

/// Without its folders.
std::string shortLocation(llvm::StringRef Location);

/// The keyword of a statement, or the callee of a call.
llvm::StringRef firstWordOf(llvm::StringRef Heading);

class SourceFiles {
public:
  /// A relative name is looked for in each folder in turn.
  explicit SourceFiles(std::vector<std::string> Folders) : Folders(std::move(Folders)) {}

  /// A block with that heading begins there. A file in which most do not has been edited since the
  /// build, or is another of the same name, and is passed over. Must precede the calls below.
  void expect(const SourceLine &Where, llvm::StringRef Heading);

  /// In UTF-8. Empty if the file is not to be had.
  llvm::ArrayRef<std::string> linesOf(const std::string &File);
  /// A block's heading with its macros unexpanded, or else as it is given.
  std::string asWritten(const SourceLine &Where, llvm::StringRef Heading);
  /// The lines from `First` to `Last` whose code, comments aside, holds the word.
  std::vector<uint64_t> linesWith(llvm::StringRef Word, const std::string &File, uint64_t First = 1,
                                  uint64_t Last = UINT64_MAX);

private:
  std::vector<std::string> Folders;
  std::map<std::string, std::vector<std::pair<uint64_t, std::string>>> Expected;
  std::map<std::string, std::vector<std::string>> Files;
};

} // namespace specc

#endif
