#include "Rewrite/Tables.h"

#include "Graph/Json.h"
#include "Rewrite/Sources.h"

#include <fmt/format.h>
#include <llvm/Support/FormatVariadic.h>

namespace specc {
namespace {

/// An innermost loop is looked at once it is this long.
constexpr long FirstLongTrips = 10'000;

std::string jsonLiteral(const std::string &Text) {
  return quoteForC(llvm::formatv("{0}", jsonText(Text)).str());
}

std::string describeStages(const Block &Sequence) {
  std::string Text;
  for (const auto &[Kind, Where, Facts] : Sequence.Stages)
    Text += fmt::format("\n      {{{}, {}, {}, {}, {}, {:#x}, {:#x}, {:#x}, {:#x}, {:#x}}},",
                        jsonLiteral(Where.text()), int(Kind), Facts.heavy, int(Facts.loops),
                        Facts.refines, Facts.successors, Facts.hinted, Facts.guesses, Facts.needs,
                        Facts.may_need);
  return Text.empty() ? "0" : fmt::format("(const struct specc_stage[]){{{}}}", Text);
}

std::string describeWavefront(const Block &Loop, std::string &Declarations) {
  if (!Loop.How.Wavefront)
    return "0";
  const WavefrontSummary &Shape = *Loop.How.Wavefront;
  auto Declared = [&](const std::string &Part) {
    std::string Symbol = symbolOfWavefront(Loop.Id, Part);
    Declarations += fmt::format("specc_task {};\n", Symbol);
    return Symbol;
  };
  std::string Inspector = Declared("inspector");
  std::string Tail = Declared("tail");
  std::string Strands;
  for (unsigned Strand = 0; Strand < Shape.Strands; ++Strand)
    Strands += Declared(fmt::format("strand_{}", Strand)) + ", ";
  std::string Accesses;
  for (auto [Strand, Letter] : Shape.Accesses)
    Accesses += fmt::format("{{{}, '{}'}}, ", Strand, Letter);
  return fmt::format("\n    &(const struct specc_wavefront){{{}, {},\n"
                     "      (specc_task *const[]){{{}}}, {},\n"
                     "      (const struct specc_strand_access[]){{{}{{0}}}}, {}, {}, {}, {:d}}}",
                     Inspector, Tail, Strands, Shape.Strands, Accesses, Shape.Accesses.size(),
                     Shape.StateOffset, Shape.ContextSize, Shape.MayLeave);
}

std::string describeBlock(const Block &Loop, std::string &Declarations) {
  std::string Versions;
  for (auto Kind = unsigned(Version::Native); Kind <= unsigned(Version::Unhooked); ++Kind) {
    std::string Symbol = symbolOf(Version(Kind), Loop.Id);
    bool Exists = Loop.How.Versions.contains(Version(Kind));
    if (Exists)
      Declarations += fmt::format("specc_task {};\n", Symbol);
    Versions += (Exists ? Symbol : "0") + ", ";
  }
  std::string Carried;
  for (const specc_carried &Value : Loop.How.Carried)
    Carried +=
        fmt::format("{{{}, {}, {}L, {}}}, ", Value.offset, Value.size, Value.step, int(Value.fold));
  return fmt::format("  [{}] = {{{}, {}, {:d}, {:d}, {:d}, {:d}, {:d}, {:d}, {:d}, {:d},\n"
                     "    {}\n    {}, {},\n"
                     "    (const struct specc_carried[]){{{}{{0}}}}, {}, \"{}\", {}}},\n",
                     Loop.Id, jsonLiteral(Loop.Begin.text()), Loop.FrameSize, Loop.ComparesTrips,
                     Loop.How.Innermost, Loop.How.Doubtful, Loop.How.Allocates,
                     Loop.How.TailCallsLibrary, Loop.How.HandsOver, Loop.How.SplitsSingly,
                     Loop.How.HoldsHooks, Versions, describeStages(Loop), Loop.Stages.size(),
                     Carried, Loop.How.Carried.size(), Loop.How.InspectedAccesses,
                     describeWavefront(Loop, Declarations));
}

} // namespace

std::string generateTables(const Program &Whole, std::string_view SlavePath, uint64_t BuildId) {
  std::string Declarations;
  std::string Blocks;
  std::string Countdowns;
  for (const Block *Hooked : Whole.hooked()) {
    const Block &Loop = *Hooked;
    Blocks += describeBlock(Loop, Declarations);
    if (Loop.ComparesTrips)
      Countdowns += fmt::format("  [{}] = {},\n", Loop.Id, FirstLongTrips);
  }
  std::string Sites;
  for (const Site &Access : Whole.Sites)
    Sites +=
        fmt::format("  {{{}, {}}},\n", jsonLiteral(Access.Variable), jsonLiteral(Access.Where));

  return fmt::format(R"(#include <specc/abi.h>

{0}
long specc_countdown[{1} + 1] = {{
{2}}};

static const struct specc_block blocks[{1} + 1] = {{
{3}}};

static const struct specc_site sites[] = {{
{4}}};

const struct specc_program specc_program_v1 = {{{5}, {6:#x}, blocks, {1}, sites,
  {7}, {8:d}, {9:d}}};

const volatile char specc_role[] = SPECC_ROLE_PREFIX "M";
)",
                     Declarations, Whole.HookCount, Countdowns, Blocks, Sites, quoteForC(SlavePath),
                     BuildId, quoteForC(renderOutline(Whole)), Whole.Verifies,
                     Whole.SharesMappings);
}

} // namespace specc
