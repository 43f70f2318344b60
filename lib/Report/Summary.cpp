#include "Report/Summary.h"

#include <fmt/format.h>

namespace specc::trace {
namespace {

constexpr size_t MostSummarized = 3;

std::string summarizeFinding(size_t Number, const Finding &Subject, SourceFiles &Sources) {
  std::string Text = fmt::format("\n{}. [{:.0f}%] {}\n", Number, 100 * Subject.Share, Subject.Text);
  std::string Last;
  for (const Finding::Mark &Mark : Subject.Marks) {
    SourceLine Where = SourceLine::parse(Mark.Location);
    llvm::ArrayRef<std::string> Lines = Sources.linesOf(Where.File);
    if (Where.Line <= Lines.size() && std::exchange(Last, Mark.Location) != Mark.Location)
      Text += fmt::format("     {} | {}\n", shortLocation(Mark.Location),
                          llvm::StringRef(Lines[Where.Line - 1]).ltrim().str());
  }
  if (!Subject.Change.empty())
    Text += "   Change: " + Subject.Change + "\n";
  return Text + "   Gain: " + Study::outlook(Subject) + "\n";
}

} // namespace

std::string summarize(Study &Results) {
  std::string Text = Results.name() + ": " + Results.headline() + "\nTime of all cores:";
  CoreTime Spent = Results.Books.spent();
  for (Cause Why : AllCauses)
    if (double Share = 100 * Spent[Why] / Spent.total(); Share >= 0.5 || Why == Cause::Useful)
      Text += fmt::format("{} {} {:.0f}%", Why == Cause::Useful ? "" : ",", nameOf(Why), Share);
  Text += "\n";
  for (size_t Index = 0; Index < std::min(Results.Findings.size(), MostSummarized); ++Index)
    Text += summarizeFinding(Index + 1, Results.Findings[Index], Results.Sources);
  if (Results.Findings.empty())
    Text += "No single loss costs 2% of the cores' time.\n";
  for (const std::string &Caveat : Results.Caveats)
    Text += "\nNote: " + Caveat + "\n";
  // A file's name or text must not steer the terminal.
  for (char &Letter : Text)
    if (static_cast<unsigned char>(Letter) < ' ' && Letter != '\n')
      Letter = Letter == '\t' ? ' ' : '?';
  return Text;
}

} // namespace specc::trace
