#include "Explain/Remedies.h"

#include <fmt/format.h>

using llvm::StringRef;

namespace specc {

std::string quoteName(StringRef Variable) {
  return Variable.contains(' ') ? Variable.str() : "'" + Variable.str() + "'";
}

Remedy remedyForRefusal(StringRef Reason, StringRef Detail) {
  std::string Name = Detail.str();
  Detail.consume_front("__builtin_");
  if (Reason == "master-only")
    return remedyForEnding(Name);
  if (Reason == "pragma")
    return {"Remove #pragma specc sequential. The output stays the same without it."};
  if (Reason == "computed-goto")
    return {"Replace the computed goto with a switch.", {"goto"}};
  if (Reason == "case-label")
    return {"Run the first, partial iteration before the loop, so that no case label lies in it.",
            {"case"}};
  if (Reason == "jump-in-header")
    return {"Move the statement from the loop's header into its body."};
  if (Reason == "frame-bound" && Detail.contains("alloca"))
    return {"Replace alloca with an array that is declared in the loop's body.", {"alloca"}};
  if (Reason == "frame-bound")
    return {fmt::format("Move {} out of the loop.", Name), {Name, Detail.str()}};
  if (Reason == "returns-twice")
    return {fmt::format("Move the loop into a function of its own, away from the call of {}.",
                        Detail.ltrim('_').str()),
            {Name, Detail.ltrim('_').str()}};
  if (Reason == "local-type")
    return {fmt::format("Declare the type of '{}' outside the function.", Name), {Name}};
  if (Reason == "function-attribute")
    return {fmt::format("Move the loop into a function without the attribute {}.", Name)};
  if (Reason == "over-budget")
    return {"Build with --effort=4, or move rarely used code out of the loop."};
  return {};
}

Remedy remedyForEnding(StringRef Ending) {
  // The compiler may add the file and the line.
  if (unsigned Line = 0; !Ending.rsplit(':').second.getAsInteger(10, Line))
    Ending = Ending.split(" at ").first;
  if (Ending == "calls through a pointer")
    return {"Call the function by its name, or choose among the functions with a switch."};
  if (Ending.consume_front("calls ") && !Ending.contains(' '))
    return {
        fmt::format("Move the call of {0} before or after the loop. If {0} is your own, compile "
                    "its source with specc.",
                    Ending.str()),
        {Ending.str()}};
  if (Ending.contains("inline assembly"))
    return {"Write the assembly statement in C, or with a compiler builtin.",
            {"asm", "__asm", "__asm__"}};
  if (Ending.contains("thread-local"))
    return {"Make the variable an ordinary static or local one.",
            {"_Thread_local", "__thread", "thread_local"}};
  if (Ending.contains("#pragma specc sequential"))
    return {remedyForRefusal("pragma", "").Change, {"specc sequential"}};
  if (Ending.contains("computed goto"))
    return remedyForRefusal("computed-goto", "");
  if (Ending.contains("unlocked stdio"))
    return {"Use getc and putc in place of their _unlocked forms.",
            {"getc_unlocked", "putc_unlocked", "getchar_unlocked", "putchar_unlocked"}};
  if (Ending.contains("more than"))
    return {"Split each iteration into several smaller ones."};
  if (Ending.contains("shared mapping"))
    return {"Copy the library's variable, or the mapping's data, into the program's own memory "
            "before the loop."};
  if (Ending.contains("stream"))
    return {"Read the input into an array before the loop, and write the results after it."};
  return {};
}

Remedy remedyForDependence(StringRef Variable) {
  if (Variable.ends_with("()") && Variable.contains("rand"))
    return {"Give each iteration a generator of its own, such as rand_r, seeded from the loop's "
            "counter. That changes the numbers that are drawn."};
  if (Variable == "input" || Variable == "a standard stream")
    return remedyForEnding("stream");
  if (Variable.contains(' '))
    return {"Give each iteration its own copy of what it writes there, and combine the results "
            "after the loop. If an iteration truly needs what the one before wrote, nothing can be "
            "gained here."};
  return {
      fmt::format("Give each iteration its own '{0}': set it from the loop's counter before it "
                  "is read, and combine the results after the loop. If an iteration truly needs "
                  "the '{0}' of the one before, nothing can be gained here.",
                  Variable.str())};
}

} // namespace specc
