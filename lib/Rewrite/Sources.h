// Adds hooks and task functions to one preprocessed file.
//
//   for (int i = 0; i < n; i++) sum += f(i);
//
// keeps its place, behind a hook:
//
//   { int i = 0;
//     if (SPECC_DUE(7, n - i)) {
//       copy i, n and sum to a frame; specc_enter_v1(7, frame, n - i);
//       copy i and sum back; if the loop is done, goto specc_done_7;
//     }
//     for (; i < n; i++) sum += f(i);
//     specc_done_7:; }
//
// After the loop's function comes `specc_native_7`, which runs a given number of its iterations on
// such a frame. Both keep the original's line numbers.
#ifndef SPECC_REWRITE_SOURCES_H
#define SPECC_REWRITE_SOURCES_H

#include "Graph/Outline.h"

#include <functional>
#include <string_view>

namespace specc {

struct GeneratedFile {
  std::string Text;
  /// The text that was made for each block, inner ones first.
  std::vector<std::pair<Span, size_t>> Origins;
  /// The text that was copied as it is, in order, and the offsets that it came from.
  std::vector<std::pair<Span, unsigned>> Copies;

  /// The index of the block that answers for an error at this offset.
  std::optional<size_t> blockAt(unsigned Offset) const;
  std::optional<unsigned> originOf(unsigned Offset) const;
};

/// Leaves out the loops that the program has refused.
GeneratedFile generateTasks(std::string_view Preprocessed, const FileOutline &File,
                            const Program &Whole);

/// How the user wrote a stretch of the preprocessed text, if that can stand elsewhere.
using Speller = std::function<std::optional<std::string>(Span)>;

/// The hook alone, in lines, for the user's own text. Nothing if `Spell` fails on a part of it.
std::optional<std::string> generateHook(const FileOutline &File, const LoopOutline &Loop,
                                        const Program &Whole, const Speller &Spell);

/// Any bytes, as a C string literal.
std::string quoteForC(std::string_view Bytes);

} // namespace specc

#endif
