// Where a file's loops and the things that they mention lie in its preprocessed
// text: all that the rewriter needs to know of the syntax.
#ifndef SPECC_GRAPH_OUTLINE_H
#define SPECC_GRAPH_OUTLINE_H

#include "Graph/Program.h"

namespace specc {

/// Offsets into the text.
struct Span {
  unsigned Begin = 0;
  unsigned End = 0;

  bool empty() const { return Begin == End; }
  bool contains(unsigned Offset) const { return Begin <= Offset && Offset < End; }
};

/// Something that may be spelt differently outside its function.
struct Mention {
  enum class Kind : uint8_t { Variable, Return, Goto, FunctionName };

  Kind What = Kind::Variable;
  Span Text;
  /// The offset of the variable's or the label's declaration.
  unsigned Target = 0;
  /// The label, or the function's name as a string literal.
  std::string Name;
  /// What is returned.
  Span Value;
};

/// The length of a variable-length array that lies `Depth` dereferences into a
/// variable.
struct ArrayLength {
  unsigned Depth = 0;
  unsigned Offset = 0;
};

struct Capture {
  Slot Place;
  unsigned Declared = 0;
  /// A type specifier that is valid in the task.
  std::string Type;
  std::vector<ArrayLength> Lengths;
};

/// One step in rebuilding, inside a task, the scopes around its loop.
struct Declaration {
  bool OpensScope = false;
  /// A type or an external name, if it is not a capture.
  std::string Text;
  std::optional<size_t> CaptureIndex;
};

/// About (High - Low + Slack) / Step iterations remain.
struct TripCount {
  Span Low;
  Span High;
  long Slack = 0;
  long Step = 1;
};

struct LoopOutline {
  /// Its index in the program.
  size_t Block = 0;
  Span Whole;
  /// The hook goes here: after a `for` loop's first clause, or at the start.
  unsigned HookAt = 0;
  /// The parenthesis after `for`, if the hook comes after it.
  unsigned Parenthesis = 0;
  Span Condition;
  Span Increment;
  Span Body;
  Location BodyAt;
  bool TestsLast = false;
  std::optional<TripCount> Trips;

  std::vector<Capture> Captures;
  std::vector<Declaration> Declarations;
  /// The ways out besides the end, numbered from SPECC_FIRST_JUMP.
  std::vector<Mention> Jumps;
  /// Empty unless a jump returns a value.
  std::string ReturnType;
  unsigned ReturnOffset = 0;
};

struct FileOutline {
  /// Both are ordered by where they begin.
  std::vector<LoopOutline> Loops;
  std::vector<Mention> Mentions;
};

} // namespace specc

#endif
