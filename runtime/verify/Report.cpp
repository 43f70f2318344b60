#include "verify/Report.h"

#include "platform/System.h"
#include "specc/abi.h"

#include <cstdio>
#include <sysexits.h>
#include <unistd.h>

namespace specc {
namespace {

/// The tables hold JSON literals.
std::string unquoted(std::string_view Literal) {
  return std::string(Literal.substr(1, Literal.size() - 2));
}

} // namespace

std::string describeAccess(bool Writes, unsigned Site) {
  const specc_site &Access = specc_program_v1.sites[Site];
  if (Site == 0)
    return Writes ? "a write by the library" : "a read by the library";
  return std::string(Writes ? "the write to '" : "the read of '") + unquoted(Access.variable) +
         "' at " + unquoted(Access.location);
}

void reportFalseProof(unsigned Block, Address Where, const std::string &Claim,
                      const std::string &One, const std::string &Other) {
  const specc_block &Subject = specc_program_v1.blocks[Block];
  std::array<char, 24> Hex{};
  std::snprintf(Hex.data(), Hex.size(), "%#lx", Where);
  warn(std::string("false proof in the ") + (Subject.stage_count == 0 ? "loop" : "sequence") +
       " at " + unquoted(Subject.location) + ": " + Claim + "\n  address: " + Hex.data() +
       "\n  one access: " + One + "\n  the other: " + Other);
  _exit(EX_SOFTWARE);
}

} // namespace specc
