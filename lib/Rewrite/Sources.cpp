#include "Rewrite/Sources.h"

#include <algorithm>
#include <fmt/format.h>
#include <functional>
#include <utility>

namespace specc {
namespace {

/// Copies stretches of the source, as they must read in the master or in a task.
class Writer {
public:
  Writer(std::string_view Source, const FileOutline &File, const Program &Whole)
      : Source(Source), File(File), Whole(Whole) {}

  GeneratedFile writeFile();
  std::string writeLoneHook(const LoopOutline &Loop, Speller Given);

private:
  template <typename... Ts> void print(fmt::format_string<Ts...> Format, Ts &&...Values) {
    fmt::format_to(std::back_inserter(Output.Text), Format, std::forward<Ts>(Values)...);
  }
  void copy(Span Part);
  void writeTask(const LoopOutline &Loop);
  const LoopOutline *firstLoopIn(Span Part) const;
  void copyMentions(Span Part);
  void copyVerbatim(Span Part);
  bool isRewritten(const Mention &Entry) const;
  const Answer *answerTo(const Mention &Query) const;
  void writeMention(const Mention &Entry);
  void writeLoop(const LoopOutline &Loop);
  void writeHook(const LoopOutline &Loop);
  void writeInputs(const LoopOutline &Loop, const std::string &Frame);
  void writeOutputs(const LoopOutline &Loop, const std::string &Frame);
  void writeHints(const LoopOutline &Loop);
  void writeTrips(const LoopOutline &Loop);
  void writeOnOneLine(Span Part);
  void writeIterations(const LoopOutline &Loop);
  void writeDeclaration(const Capture &Variable);
  void writeLineMarker(const Location &Where) {
    print("\n#line {} {}\n", Where.Line, quoteForC(Where.File));
  }
  /// In preprocessed text a hook stays on its loop's line.
  void breakLine(unsigned Level) {
    Output.Text += Spell ? "\n" + std::string(2 * Level, ' ') : " ";
  }
  /// `WriteValue` is null for a jump that carries none.
  void writeJump(const Mention &Jump, const std::function<void()> &WriteValue);
  /// The code with which the task takes the jump, if the jump leaves the task.
  std::optional<size_t> exitCodeOf(const Mention &Jump) const;
  std::string spell(unsigned Declared, std::string_view Name) const;
  void claim(unsigned Begin, const LoopOutline &Loop) {
    Output.Origins.push_back({{Begin, unsigned(Output.Text.size())}, Loop.Block});
  }

  std::string_view Source;
  const FileOutline &File;
  const Program &Whole;
  /// The loop whose task is being written. Null in the master.
  const LoopOutline *Task = nullptr;
  /// How many hooked loops lie around what is being written.
  unsigned Depth = 0;
  /// Set if the hook is for the user's own text.
  Speller Spell;
  GeneratedFile Output;
};

void Writer::copyVerbatim(Span Part) {
  auto Begin = unsigned(Output.Text.size());
  Output.Text += Source.substr(Part.Begin, Part.End - Part.Begin);
  Output.Copies.push_back({{Begin, unsigned(Output.Text.size())}, Part.Begin});
}

const LoopOutline *Writer::firstLoopIn(Span Part) const {
  auto Loop = std::ranges::lower_bound(File.Loops, Part.Begin, {},
                                       [](const LoopOutline &Each) { return Each.Whole.Begin; });
  for (; Loop != File.Loops.end() && Loop->Whole.Begin < Part.End; ++Loop)
    if (!Whole.Blocks[Loop->Block].Refused)
      return &*Loop;
  return nullptr;
}

void Writer::copy(Span Part) {
  while (const LoopOutline *Loop = firstLoopIn(Part)) {
    copyMentions({Part.Begin, Loop->Whole.Begin});
    writeLoop(*Loop);
    Part.Begin = Loop->Whole.End;
  }
  copyMentions(Part);
}

const Answer *Writer::answerTo(const Mention &Query) const {
  auto Found = std::ranges::find(Task->Answers, Query.Text.Begin,
                                 [](const Answer &Each) { return Each.Query.Begin; });
  return Found == Task->Answers.end() ? nullptr : &*Found;
}

bool Writer::isRewritten(const Mention &Entry) const {
  if (Entry.What == Mention::Kind::Static)
    return Task || Depth != 0;
  return Task && (Entry.What != Mention::Kind::Query || answerTo(Entry));
}

void Writer::copyMentions(Span Part) {
  auto Entry = std::ranges::lower_bound(File.Mentions, Part.Begin, {},
                                        [](const Mention &Each) { return Each.Text.Begin; });
  for (; Entry != File.Mentions.end() && Entry->Text.Begin < Part.End; ++Entry) {
    if (Entry->Text.Begin < Part.Begin || !isRewritten(*Entry))
      continue;
    if (Entry->Text.End > Part.End) {
      // A returned statement expression with a loop in it.
      print("\n#error a return statement holds a loop\n");
      continue;
    }
    copyVerbatim({Part.Begin, Entry->Text.Begin});
    writeMention(*Entry);
    Part.Begin = Entry->Text.End;
  }
  copyVerbatim(Part);
}

void Writer::writeMention(const Mention &Entry) {
  std::string_view Text = Source.substr(Entry.Text.Begin, Entry.Text.End - Entry.Text.Begin);
  switch (Entry.What) {
  case Mention::Kind::Variable:
    Output.Text += spell(Entry.Target, Text);
    break;
  case Mention::Kind::Settled:
    Output.Text += Entry.Name;
    break;
  case Mention::Kind::Query:
    print("SPECC_AT(specc_frame, {}, {})", answerTo(Entry)->Offset, Entry.Name);
    break;
  case Mention::Kind::Static:
    print("{} SPECC_SAME({})", Text, Entry.Target);
    break;
  case Mention::Kind::Return:
  case Mention::Kind::Goto:
    if (Entry.Value.empty())
      writeJump(Entry, nullptr);
    else
      writeJump(Entry, [&] { copyMentions(Entry.Value); });
    break;
  }
}

std::string Writer::spell(unsigned Declared, std::string_view Name) const {
  bool Indirect = Task && std::ranges::any_of(Task->Captures, [&](const Capture &Each) {
                    return Each.Declared == Declared && (Each.Place.How == Passing::ByAddress ||
                                                         Each.Place.How == Passing::InFrame);
                  });
  return Indirect ? fmt::format("(*{})", Name) : std::string(Name);
}

std::optional<size_t> Writer::exitCodeOf(const Mention &Jump) const {
  if (!Task)
    return std::nullopt;
  auto Found = std::ranges::find(Task->Jumps, Jump.Target, &Mention::Target);
  if (Found == Task->Jumps.end())
    return std::nullopt;
  return SPECC_FIRST_JUMP + (Found - Task->Jumps.begin());
}

void Writer::writeJump(const Mention &Jump, const std::function<void()> &WriteValue) {
  std::optional<size_t> Code = exitCodeOf(Jump);
  if (!Code) {
    print("{} {}", Jump.What == Mention::Kind::Goto ? "goto" : "return", Jump.Name);
    if (WriteValue)
      WriteValue();
    print(";");
    return;
  }
  print("{{ ");
  if (WriteValue) {
    bool Keeps = !Task->ReturnType.empty();
    print("{} (", Keeps ? Task->ReturnType + " specc_result =" : "(void)");
    WriteValue();
    print("); ");
    if (Keeps)
      print("SPECC_PUT(specc_frame, {}, specc_result); ", Task->ReturnOffset);
  }
  print("specc_exit = {}; goto specc_leave; }}", *Code);
}

void Writer::writeHints(const LoopOutline &Loop) {
  if (Loop.Hints.empty())
    return;
  print("\n");
  copyMentions(Loop.Hints);
  writeLineMarker(Loop.HookIsAt);
}

void Writer::writeLoop(const LoopOutline &Loop) {
  constexpr unsigned ForLength = 3;
  auto Begin = unsigned(Output.Text.size());
  print("{{ ");
  if (!Loop.Hints.empty())
    writeLineMarker(Whole.Blocks[Loop.Block].Begin);
  Span Rest = Loop.repeated();
  if (Loop.Parenthesis != 0) {
    copyVerbatim({Loop.Hints.End + ForLength, Loop.Parenthesis});
    copyMentions({Loop.Parenthesis + 1, Loop.HookAt});
  }
  writeHook(Loop);
  writeHints(Loop);
  if (Loop.Parenthesis != 0) {
    print("for (;");
  } else {
    // One letter of the keyword, so that `copy` does not find this loop again.
    copyVerbatim({Rest.Begin, Rest.Begin + 1});
    ++Rest.Begin;
  }
  ++Depth;
  copy(Rest);
  --Depth;
  print(" specc_done_{}:; }}", Whole.Blocks[Loop.Block].Id);
  claim(Begin, Loop);
}

void Writer::writeOnOneLine(Span Part) {
  auto Begin = long(Output.Text.size());
  print("(");
  if (!Spell)
    copyMentions(Part);
  else if (!Part.empty())
    Output.Text += Spell(Part).value_or("");
  print("{})", Part.empty() ? "0" : "");
  // Line markers cannot be joined, and do no harm.
  if (Output.Text.find('#', Begin) == std::string::npos)
    std::replace(Output.Text.begin() + Begin, Output.Text.end(), '\n', ' ');
}

void Writer::writeTrips(const LoopOutline &Loop) {
  if (!Loop.Trips) {
    print("0");
    return;
  }
  print("SPECC_TRIPS(");
  writeOnOneLine(Loop.Trips->Low);
  print(", ");
  writeOnOneLine(Loop.Trips->High);
  print(", {}, {}, {})", Loop.Trips->Bits, Loop.Trips->Slack, Loop.Trips->Step);
}

void Writer::writeInputs(const LoopOutline &Loop, const std::string &Frame) {
  for (const Capture &Variable : Loop.Captures)
    if (Variable.Place.How != Passing::Private) {
      breakLine(2);
      print("SPECC_PUT({}, {}, {}{});", Frame, Variable.Place.Offset,
            Variable.Place.How == Passing::ByAddress ? "&" : "",
            spell(Variable.Declared, Variable.Place.Name));
    }
  for (const ArrayLength &Length : Loop.Lengths) {
    std::string Type = fmt::format("__typeof__({})", spell(Length.Declared, Length.Name));
    for (char Step : Length.Path)
      Type = fmt::format("{}({})", Step == '*' ? "SPECC_POINTEE" : "SPECC_ELEMENT", Type);
    breakLine(2);
    print("SPECC_PUT({}, {}, SPECC_LENGTH({}));", Frame, Length.Offset, Type);
  }
  for (const Answer &Each : Loop.Answers) {
    breakLine(2);
    print("{{ __auto_type specc_answer = ");
    writeOnOneLine(Each.Query);
    print("; SPECC_PUT({}, {}, specc_answer); }}", Frame, Each.Offset);
  }
}

void Writer::writeOutputs(const LoopOutline &Loop, const std::string &Frame) {
  for (const Capture &Variable : Loop.Captures)
    if (Variable.Place.How == Passing::Carried || Variable.Place.How == Passing::InFrame) {
      breakLine(3);
      print("{0} = SPECC_AT({1}, {2}, {0});", spell(Variable.Declared, Variable.Place.Name), Frame,
            Variable.Place.Offset);
    }
  for (size_t Index = 0; Index < Loop.Jumps.size(); ++Index) {
    breakLine(3);
    print("if (specc_how == {}) ", SPECC_FIRST_JUMP + Index);
    std::function<void()> WriteValue;
    if (Loop.Jumps[Index].What == Mention::Kind::Return && !Loop.ReturnType.empty())
      WriteValue = [&] {
        print("SPECC_AT({}, {}, {})", Frame, Loop.ReturnOffset, Loop.ReturnType);
      };
    writeJump(Loop.Jumps[Index], WriteValue);
  }
}

void Writer::writeHook(const LoopOutline &Loop) {
  const Block &Subject = Whole.Blocks[Loop.Block];
  std::string Frame = fmt::format("specc_frame_{}", Subject.Id);
  std::string Due = fmt::format("{}({}, {})", Subject.ComparesTrips ? "SPECC_LONG" : "SPECC_DUE",
                                Subject.Id, Loop.Trips ? "specc_trips" : "1");
  print("{{");
  breakLine(1);
  print("long specc_trips = ");
  writeTrips(Loop);
  print(";");
  breakLine(1);
  if (Spell) {
    print("int specc_due = {};", std::exchange(Due, "specc_due || SPECC_TASKS_ONLY"));
    breakLine(1);
  }
  print("if ({}) {{", Due);
  breakLine(2);
  print("SPECC_FRAME({}, {}, {}); int specc_how;", Frame, Subject.FrameSize, Loop.FrameAlignment);
  writeInputs(Loop, Frame);
  breakLine(2);
  print("specc_how = {}{}, {}, specc_trips);",
        Spell ? "SPECC_ENTER(specc_due, " : "specc_enter_v1(", Subject.Id, Frame);
  // The runtime runs all of a light loop or none, so the optimizer still knows where that starts.
  breakLine(2);
  print("{}{{", Subject.ComparesTrips ? "if (specc_how != SPECC_UNFINISHED) " : "");
  writeOutputs(Loop, Frame);
  breakLine(3);
  print("if (specc_how != SPECC_UNFINISHED) goto specc_done_{};", Subject.Id);
  for (unsigned Level : {2, 1, 0}) {
    breakLine(Level);
    print("}}");
  }
}

void Writer::writeDeclaration(const Capture &Variable) {
  const Slot &Place = Variable.Place;
  switch (Place.How) {
  case Passing::Private:
    print("  {} {};\n", Variable.Type, Place.Name);
    break;
  case Passing::Input:
  case Passing::Carried:
    print("  {0} {1} = SPECC_AT(specc_frame, {2}, {1});\n", Variable.Type, Place.Name,
          Place.Offset);
    break;
  case Passing::InFrame:
    print("  {} *const {} = (void *)(specc_frame + {});\n", Variable.Type, Place.Name,
          Place.Offset);
    break;
  case Passing::ByAddress:
    print("  {} *const {} = SPECC_AT(specc_frame, {}, void *);\n", Variable.Type, Place.Name,
          Place.Offset);
    break;
  }
}

void Writer::writeIterations(const LoopOutline &Loop) {
  writeHints(Loop);
  writeLineMarker(Whole.Blocks[Loop.Block].Begin);
  if (Loop.TestsLast) {
    print("  do {{ SPECC_ITERATION");
  } else {
    print("  for (;; ");
    copyMentions(Loop.Increment);
    print(") {{ SPECC_ITERATION if (!({}", Loop.Condition.empty() ? "1" : "");
    copyMentions(Loop.Condition);
    print(")) break;");
  }
  writeLineMarker(Loop.BodyAt);
  copy(Loop.Body);
  print(" }}");
  if (Loop.TestsLast) {
    print(" while (");
    copyMentions(Loop.Condition);
    print(");");
  }
}

void Writer::writeTask(const LoopOutline &Loop) {
  const Block &Subject = Whole.Blocks[Loop.Block];
  const Setting &Around = Loop.Around;
  auto Begin = unsigned(Output.Text.size());
  Task = &Loop;
  if (Around.Packing)
    print("\n#pragma pack(push, {})", *Around.Packing);
  writeLineMarker(Subject.Begin);
  print("{}int {}(char *__restrict specc_frame, unsigned long specc_count) {{\n"
        "  int specc_exit = SPECC_FINISHED;\n"
        "  __builtin_assume(specc_count != 0);\n",
        Around.Attributes, symbolOf(Version::Native, Subject.Id));
  for (const std::string &Pragmas : Around.FloatPragmas)
    print("  {{\n{}", Pragmas);
  Output.Text += Around.Declarations;
  for (const Capture &Variable : Loop.Captures)
    writeDeclaration(Variable);
  writeIterations(Loop);

  print("\nspecc_leave:\n");
  for (const Capture &Variable : Loop.Captures)
    if (Variable.Place.How == Passing::Carried)
      print("  SPECC_PUT(specc_frame, {}, {});\n", Variable.Place.Offset, Variable.Place.Name);
  print("  return specc_exit;\n}}{}", std::string(Around.FloatPragmas.size(), '}'));
  if (Around.Packing)
    print("\n#pragma pack(pop)");
  writeLineMarker(Around.FunctionEndsAt);
  Task = nullptr;
  claim(Begin, Loop);
}

std::string Writer::writeLoneHook(const LoopOutline &Loop, Speller Given) {
  Spell = std::move(Given);
  writeHook(Loop);
  return std::move(Output.Text);
}

GeneratedFile Writer::writeFile() {
  print("#include <specc/abi.h>\n");
  unsigned Copied = 0;
  for (const LoopOutline &Loop : File.Loops)
    if (!Whole.Blocks[Loop.Block].Refused) {
      copy({std::exchange(Copied, Loop.Around.FunctionEnd), Loop.Around.FunctionEnd});
      writeTask(Loop);
    }
  copy({Copied, unsigned(Source.size())});
  print("\n");
  return std::move(Output);
}

} // namespace

std::optional<size_t> GeneratedFile::blockAt(unsigned Offset) const {
  for (const auto &[Part, Block] : Origins)
    if (Part.contains(Offset))
      return Block;
  return std::nullopt;
}

std::optional<unsigned> GeneratedFile::originOf(unsigned Offset) const {
  auto Copy =
      std::ranges::upper_bound(Copies, Offset, {}, [](const auto &Each) { return Each.first.End; });
  if (Copy == Copies.end() || !Copy->first.contains(Offset))
    return std::nullopt;
  return Copy->second + (Offset - Copy->first.Begin);
}

GeneratedFile generateTasks(std::string_view Preprocessed, const FileOutline &File,
                            const Program &Whole) {
  return Writer(Preprocessed, File, Whole).writeFile();
}

std::optional<std::string> generateHook(const FileOutline &File, const LoopOutline &Loop,
                                        const Program &Whole, const Speller &Spell) {
  bool IsSpelt = true;
  std::string Text = Writer("", File, Whole).writeLoneHook(Loop, [&](Span Part) {
    std::optional<std::string> Spelling = Spell(Part);
    IsSpelt &= Spelling.has_value();
    return Spelling;
  });
  return IsSpelt ? std::optional(Text) : std::nullopt;
}

std::string quoteForC(std::string_view Bytes) {
  std::string Literal = "\"";
  for (unsigned char Byte : Bytes) {
    if (Byte == '\n')
      Literal += "\\n";
    else if (Byte < ' ' || Byte > '~')
      Literal += fmt::format("\\{:03o}", Byte);
    else if (Byte == '"' || Byte == '\\' || Byte == '?')
      Literal += {'\\', char(Byte)};
    else
      Literal += char(Byte);
  }
  return Literal + '"';
}

} // namespace specc
