// How a pair that was built with --verify ends when a proof is false.
#ifndef SPECC_RUNTIME_VERIFY_REPORT_H
#define SPECC_RUNTIME_VERIFY_REPORT_H

#include "memory/Layout.h"

#include <string>

namespace specc {

/// Such as "the read of 'table' at main.c:12".
std::string describeAccess(bool Writes, unsigned Site);

[[noreturn]] void reportFalseProof(unsigned Block, Address Where, const std::string &Claim,
                                   const std::string &One, const std::string &Other);

} // namespace specc

#endif
