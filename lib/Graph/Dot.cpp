#include "Graph/Dot.h"

#include "Explain/SourceFiles.h"
#include "Graph/Calls.h"
#include "Graph/Json.h"

#include <array>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace specc {
namespace {

constexpr size_t LineWidth = 44;

/// Wrapped, and safe in an HTML-like label.
std::string labelText(llvm::StringRef Text) {
  llvm::json::Value Valid = jsonText(Text);
  llvm::SmallVector<llvm::StringRef> Words;
  llvm::SplitString(Valid.getAsString().value_or(""), Words);
  std::string Label;
  llvm::raw_string_ostream Stream(Label);
  size_t Column = 0;
  for (llvm::StringRef Word : Words) {
    if (Column != 0 && Column + Word.size() > LineWidth) {
      Stream << "<br/>";
      Column = 0;
    } else if (Column != 0) {
      Stream << ' ';
    }
    for (char Letter : Word) {
      if (Letter == '\\') // Graphviz would take `\N` for the node's name.
        Stream << "\\\\";
      else if (static_cast<unsigned char>(Letter) >= ' ')
        llvm::printHTMLEscaped({&Letter, 1}, Stream);
    }
    Column += Word.size() + 1;
  }
  return Label;
}

std::string row(llvm::StringRef Text, const char *Font) {
  return fmt::format(R"(<tr><td align="left" balign="left"><font {}>{}</font></td></tr>)", Font,
                     labelText(Text));
}

std::string table(const std::string &Rows) {
  return R"(<<table border="0" cellspacing="0" cellpadding="1">)" + Rows + "</table>>";
}

std::string plural(size_t Count, const char *Noun) {
  return fmt::format("{} {}{}", Count, Noun, Count == 1 ? "" : "s");
}

constexpr const char *Quiet = R"(color="#444444")";
constexpr std::array Fills{"#ececec", "#fff4d6", "#e2edfb"};
constexpr const char *ParallelFill = "#d8f3dc";
constexpr const char *HotColour = "#e8590c";
constexpr std::array EdgeColours{"#888888", "#c1121f", "#1d4ed8", "#7b2cbf"};

std::string legend() {
  auto Box = [](const char *Fill, const char *Text) {
    return fmt::format(R"(<td bgcolor="{}">{}</td>)", Fill, Text);
  };
  auto Line = [](const char *Colour, const char *Text) {
    return fmt::format(R"(<td colspan="2" align="left"><font color="{}">{}</font></td>)", Colour,
                       Text);
  };
  return fmt::format(
      R"(<<table border="0" cellspacing="3"><tr>{}{}{}{}</tr><tr>{}{}</tr><tr>{}{}</tr><tr>{}{}</tr><tr>{}{}</tr></table>>)",
      Box(ParallelFill, "can run in parallel"), Box(Fills[0], "loop"), Box(Fills[1], "branch"),
      Box(Fills[2], "call"), Line(EdgeColours[1], "RAW: reads what was written"),
      Line(EdgeColours[0], "grey arrow: control"),
      Line(EdgeColours[2], "WAR: writes what was read"), Line("#000000", "black arrow: call"),
      Line(EdgeColours[3], "WAW: writes it again"), Line("#000000", "dashed arrow: speculated"),
      Line(HotColour, "thick border: looks hottest"),
      Line("#000000", "arrow to itself: between iterations"));
}

class DotWriter {
public:
  DotWriter(const Program &Whole, const BlockGraph &Graph, bool ForPicture)
      : Whole(Whole), Graph(Graph), ForPicture(ForPicture) {}
  std::string run();

private:
  void fold();
  std::string listOf(const std::vector<std::string> &Names) const;
  std::string nodeOf(size_t Index) const;
  std::string edgeOf(const Edge &Each) const;
  void writeLevel(const std::vector<size_t> &Level);
  void writeFunction(size_t Index);

  const Program &Whole;
  const BlockGraph &Graph;
  bool ForPicture;
  CallGraph Calls = findCalls(Whole);
  std::vector<std::string> Headings = writtenHeadings(Whole);
  std::vector<bool> Shown = std::vector<bool>(Whole.Blocks.size(), true);
  std::vector<bool> Written = std::vector<bool>(Calls.Functions.size());
  std::vector<size_t> Order;
  std::string Text;
};

/// Keeps the hot path, and a few of the loops and calls that lie directly in its hottest block.
void DotWriter::fold() {
  constexpr size_t MostBeside = 6;
  Shown.assign(Shown.size(), false);
  size_t Beside = 0;
  for (size_t Each : Calls.ChildrenOf[*Calls.Hottest])
    Shown[Each] = Whole.Blocks[Each].Kind != BlockKind::Branch && Beside++ < MostBeside;
  for (size_t Each : Calls.HotPath)
    Shown[Each] = true;
}

std::string DotWriter::listOf(const std::vector<std::string> &Names) const {
  size_t Count = std::min<size_t>(Names.size(), ForPicture ? 12 : SIZE_MAX);
  return fmt::format("{}{}", fmt::join(llvm::ArrayRef(Names).take_front(Count), ", "),
                     Count == Names.size() ? ""
                                           : fmt::format(" and {} more", Names.size() - Count));
}

std::string DotWriter::nodeOf(size_t Index) const {
  const Block &Subject = Whole.Blocks[Index];
  const AccessSets &Sets = Graph.Sets[Index];
  std::string Rows = row(fmt::format("{}: {}", Subject.Begin.Line, Headings[Index]),
                         R"(face="monospace" point-size="11")");
  for (const auto &[Verb, Set] :
       {std::pair("reads", &Sets.Reads), std::pair("writes", &Sets.Writes)})
    if (!Set->empty())
      Rows += row(fmt::format("{} {}", Verb, listOf(namesOf(*Set))), Quiet);
  if (Subject.Kind == BlockKind::Loop || Subject.AsStage)
    Rows += row(summarize(Subject),
                !Subject.isParallel() ? R"(color="#8a4b00")" : R"(color="#146c2e")");
  if (size_t Hidden =
          llvm::count_if(Calls.ChildrenOf[Index], [&](size_t Each) { return !Shown[Each]; }))
    Rows += row("+ " + plural(Hidden, "folded block"), Quiet);
  return fmt::format("b{} [fillcolor=\"{}\", {}label={}];\n", Index,
                     !Subject.isParallel() ? Fills.at(size_t(Subject.Kind)) : ParallelFill,
                     Index == Calls.Hottest ? fmt::format("color=\"{}\", penwidth=3, ", HotColour)
                                            : "",
                     table(Rows));
}

std::string DotWriter::edgeOf(const Edge &Each) const {
  std::string Label;
  if (Each.Kind != Dependence::Control)
    Label =
        fmt::format(", label=<{}>", labelText(nameOf(Each.Kind) + (" " + listOf(Each.Variables))));
  // A loop may have two edges to itself, whose labels would overlap on one side.
  if (Each.From == Each.To && Each.Speculated)
    Label += ", tailport=w, headport=w";
  return fmt::format("b{0} -> b{1} [color=\"{2}\", fontcolor=\"{2}\", style={3}{4}];\n", Each.From,
                     Each.To, EdgeColours.at(size_t(Each.Kind)),
                     Each.Speculated ? "dashed" : "solid", Label);
}

void DotWriter::writeLevel(const std::vector<size_t> &Level) {
  for (size_t Index : Level) {
    if (!Shown[Index])
      continue;
    bool Nests = llvm::any_of(Calls.ChildrenOf[Index], [&](size_t Each) { return Shown[Each]; });
    if (Nests)
      Text += fmt::format("subgraph cluster_b{} {{ label=\"\";\n", Index);
    Text += nodeOf(Index);
    Order.push_back(Index);
    writeLevel(Calls.ChildrenOf[Index]);
    Text += Nests ? "}\n" : "";
  }
}

/// And after it, those that it calls.
void DotWriter::writeFunction(size_t Index) {
  const CallGraph::Function &Subject = Calls.Functions[Index];
  size_t Visible = llvm::count_if(Subject.Blocks, [&](size_t Each) { return Shown[Each]; });
  if (Visible == 0 || Written[Index])
    return;
  Written[Index] = true;
  size_t Hidden = Subject.Blocks.size() - Visible;
  // Graphviz drops a plain space that follows bold text.
  Text += fmt::format("subgraph cluster_f{} {{ label=<<b>{}</b>&nbsp;&nbsp;in {}{}>;\n",
                      Subject.Blocks.front(), labelText(Subject.Name),
                      labelText(ForPicture ? shortLocation(Subject.File) : Subject.File),
                      Hidden == 0 ? "" : ", + " + plural(Hidden, "folded block"));
  size_t First = Order.size();
  writeLevel(Subject.Blocks);
  Text += "}\n";
  for (size_t Each : std::vector(Order.begin() + First, Order.end()))
    if (Calls.CalleeOf[Each])
      writeFunction(*Calls.CalleeOf[Each]);
}

std::string DotWriter::run() {
  constexpr size_t MostUnfolded = 16;
  // One function alone has been asked for, or is all that there is.
  if (ForPicture && Whole.Blocks.size() > MostUnfolded && Calls.Functions.size() > 1)
    fold();
  Text = fmt::format(R"(// specc block graph, version 1
digraph blocks {{
graph [fontname="sans-serif", fontsize=11, labeljust=l, color="#bbbbbb", style=rounded, ranksep=0.3,
  compound=true, label={}];
node [shape=box, style="filled,rounded", color="#999999", fontname="sans-serif", fontsize=10];
edge [fontname="sans-serif", fontsize=10];
)",
                     legend());
  if (!Calls.HotPath.empty())
    writeFunction(Calls.FunctionOf[Calls.HotPath.front()]);
  std::vector<std::string> Folded;
  for (const auto &[Index, Each] : llvm::enumerate(Calls.Functions))
    if (writeFunction(Index); !Written[Index])
      Folded.push_back(Each.Name);

  for (const Edge &Each : Graph.Edges)
    if (Shown[Each.From] && Shown[Each.To])
      Text += edgeOf(Each);
  for (size_t Index : Order)
    if (std::optional<size_t> Callee = Calls.CalleeOf[Index]; Callee && Written[*Callee]) {
      const std::vector<size_t> &Entries = Calls.Functions[*Callee].Blocks;
      Text += fmt::format("b{} -> b{} [{}arrowhead=vee, constraint=false];\n", Index,
                          *llvm::find_if(Entries, [&](size_t Each) { return Shown[Each]; }),
                          Callee == Calls.FunctionOf[Index]
                              ? ""
                              : fmt::format("lhead=cluster_f{}, ", Entries.front()));
    }
  for (size_t Next = 1; ForPicture && Next < Order.size(); ++Next)
    Text += fmt::format("b{} -> b{} [style=invis, weight=100];\n", Order[Next - 1], Order[Next]);
  if (!Folded.empty())
    Text += fmt::format(
        "folded [shape=note, style=\"\", label={}];\nb{} -> folded [style=invis, weight=100];\n",
        table(row("Folded: " + listOf(Folded) + ".", Quiet) +
              row("--function=NAME draws one function. A graph whose name ends in .html has all.",
                  Quiet)),
        Order.back());
  return Text + "}\n";
}

} // namespace

std::string renderDot(const Program &Whole, const BlockGraph &Graph) {
  return DotWriter(Whole, Graph, false).run();
}

std::string renderDotForPicture(const Program &Whole, const BlockGraph &Graph) {
  return DotWriter(Whole, Graph, true).run();
}

} // namespace specc
