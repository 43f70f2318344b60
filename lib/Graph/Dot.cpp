#include "Graph/Dot.h"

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

std::string nodeOf(const Block &Subject, const AccessSets &Sets, size_t Index) {
  std::string Rows = row(fmt::format("{}: {}", Subject.Begin.Line, Subject.Heading),
                         R"(face="monospace" point-size="11")");
  for (const auto &[Verb, Set] :
       {std::pair("reads", &Sets.Reads), std::pair("writes", &Sets.Writes)})
    if (!Set->empty())
      Rows += row(fmt::format("{} {}", Verb, fmt::join(namesOf(*Set), ", ")), R"(color="#444444")");
  if (Subject.Kind == BlockKind::Loop || Subject.AsStage)
    Rows += row(summarize(Subject),
                !Subject.isParallel() ? R"(color="#8a4b00")" : R"(color="#146c2e")");
  constexpr std::array Fills{"#ececec", "#fff4d6", "#e2edfb"};
  return fmt::format("b{} [fillcolor=\"{}\", label=<<table border=\"0\" cellspacing=\"0\" "
                     "cellpadding=\"1\">{}</table>>];\n",
                     Index, !Subject.isParallel() ? Fills.at(size_t(Subject.Kind)) : "#d8f3dc",
                     Rows);
}

std::string edgeOf(const Edge &Each) {
  constexpr std::array Colours{"#888888", "#c1121f", "#1d4ed8", "#7b2cbf"};
  std::string Label;
  if (Each.Kind != Dependence::Control)
    Label = fmt::format(", label=<{}>", labelText(fmt::format("{} {}", nameOf(Each.Kind),
                                                              fmt::join(Each.Variables, ", "))));
  return fmt::format("b{0} -> b{1} [color=\"{2}\", fontcolor=\"{2}\", style={3}{4}];\n", Each.From,
                     Each.To, Colours.at(size_t(Each.Kind)), Each.Speculated ? "dashed" : "solid",
                     Label);
}

} // namespace

std::string renderDot(const Program &Whole, const BlockGraph &Graph) {
  std::string Text = R"(// specc block graph, version 1
digraph blocks {
graph [fontname="sans-serif", labeljust=l, color="#bbbbbb", style=rounded, ranksep=0.3,
  label="Green blocks can run in parallel. Grey arrows are control; dashed ones are speculated."];
node [shape=box, style="filled,rounded", color="#999999", fontname="sans-serif", fontsize=10];
edge [fontname="sans-serif", fontsize=10];
)";
  // The blocks whose boxes are open, inside the box of one function.
  std::vector<size_t> Open;
  const Block *Previous = nullptr;
  for (const auto &[Index, Subject] : llvm::enumerate(Whole.Blocks)) {
    for (; !Open.empty() && Open.back() != Subject.Parent; Open.pop_back())
      Text += "}\n";
    if (!Previous || Previous->Function != Subject.Function) {
      Text +=
          fmt::format("{}subgraph cluster_f{} {{ label=<<b>{}</b> in {}>;\n", Previous ? "}\n" : "",
                      Index, labelText(Subject.Function), labelText(Subject.Begin.File));
    }
    if (Index + 1 < Whole.Blocks.size() && Whole.Blocks[Index + 1].Parent == Index) {
      Text += fmt::format("subgraph cluster_b{} {{ label=\"\";\n", Index);
      Open.push_back(Index);
    }
    Text += nodeOf(Subject, Graph.Sets[Index], Index);
    Previous = &Subject;
  }
  for (size_t Left = Open.size() + (Previous ? 1 : 0); Left != 0; --Left)
    Text += "}\n";
  for (const Edge &Each : Graph.Edges)
    Text += edgeOf(Each);
  return Text + "}\n";
}

} // namespace specc
