// Watches the preprocessor, and keeps the user's files and the place of each token.
#ifndef SPECC_DRIVER_RECORDER_H
#define SPECC_DRIVER_RECORDER_H

#include "Driver/Originals.h"

#include <clang/Lex/Preprocessor.h>

namespace specc {

class OriginalsRecorder {
public:
  /// Before the preprocessor starts.
  explicit OriginalsRecorder(clang::Preprocessor &Reader);

  /// Each token that comes out.
  void note(const clang::Token &Next);
  Originals finish();

private:
  class Directives;

  /// The file's index. It is added if it is new.
  size_t indexOf(clang::FileEntryRef File);
  /// Nothing for a header of the system's.
  std::optional<size_t> fileAt(clang::SourceLocation Where) const;

  clang::Preprocessor &Reader;
  Originals Made;
  std::map<const clang::FileEntry *, size_t> Indices;
  /// By file and offset: the end of what an `#include` names, and the name to give instead.
  std::map<size_t, std::map<unsigned, std::pair<unsigned, std::string>>> Inclusions;
};

} // namespace specc

#endif
