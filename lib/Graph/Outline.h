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
  enum class Kind : uint8_t {
    Variable,
    Return,
    Goto,
    /// Its meaning depends on the place, so a task has `Name` instead.
    Settled,
    /// The optimizer answers it from what it sees around, so the hook may ask in the task's stead.
    Query,
    /// The name in a static variable's declaration. All copies must be one variable.
    Static,
  };

  Kind What = Kind::Variable;
  Span Text;
  /// The offset of the variable's or the label's declaration.
  unsigned Target = 0;
  /// The label, the settled text, or the type of a query's answer.
  std::string Name;
  /// What is returned.
  Span Value;
};

/// The length that a variable-length array was given, which the hook puts in the frame.
struct ArrayLength {
  /// The offset of the variable or typedef in whose type the array lies, and its name.
  unsigned Declared = 0;
  std::string Name;
  /// The way down from that type: '*' through a pointer, '[' through an array.
  std::string Path;
  unsigned Offset = 0;
};

struct Capture {
  Slot Place;
  unsigned Declared = 0;
  /// A type specifier that is valid in the task.
  std::string Type;
};

/// A query that has one answer throughout the loop.
struct Answer {
  Span Query;
  unsigned Offset = 0;
};

/// About (High - Low + Slack) / Step iterations remain. An empty `Low` is 0.
struct TripCount {
  Span Low;
  Span High;
  long Slack = 0;
  long Step = 1;
  /// The width in which the difference is taken.
  unsigned Bits = 64;
};

/// What gives a task the surroundings of its loop.
struct Setting {
  /// The task follows its function, which ends here.
  unsigned FunctionEnd = 0;
  Location FunctionEndsAt;
  std::string Attributes;
  /// For each compound statement around the loop that starts with some, its pragmas.
  std::vector<std::string> FloatPragmas;
  /// The local types, constants and external names that the loop needs.
  std::string Declarations;
  /// For `#pragma pack`, if the function changes it.
  std::optional<unsigned> Packing;
};

struct LoopOutline {
  /// Its index in the program.
  size_t Block = 0;
  /// From the first hint, if there are any.
  Span Whole;
  /// Pragmas and attributes that must stay just before the keyword.
  Span Hints;
  /// The hook goes here: after a `for` loop's first clause, or before the keyword.
  unsigned HookAt = 0;
  Location HookIsAt;
  /// The parenthesis after `for`, if the hook comes after it.
  unsigned Parenthesis = 0;
  Span Condition;
  Span Increment;
  Span Body;
  Location BodyAt;
  bool TestsLast = false;
  std::optional<TripCount> Trips;

  Setting Around;
  std::vector<Capture> Captures;
  std::vector<ArrayLength> Lengths;
  std::vector<Answer> Answers;
  unsigned FrameAlignment = 0;
  /// The ways out besides the end, numbered from SPECC_FIRST_JUMP.
  std::vector<Mention> Jumps;
  /// Empty unless a jump returns a value.
  std::string ReturnType;
  unsigned ReturnOffset = 0;

  /// All but the hints and the first clause.
  Span repeated() const { return {HookAt, Whole.End}; }
};

struct FileOutline {
  /// Both are ordered by where they begin.
  std::vector<LoopOutline> Loops;
  std::vector<Mention> Mentions;
};

} // namespace specc

#endif
