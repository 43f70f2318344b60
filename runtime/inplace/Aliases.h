// Two addresses are two places, unless one file is mapped at both.
#ifndef SPECC_RUNTIME_INPLACE_ALIASES_H
#define SPECC_RUNTIME_INPLACE_ALIASES_H

#include "memory/Layout.h"

namespace specc {

/// Whether a write to the range may show at some other address.
bool hasAlias(Extent Range);

} // namespace specc

#endif
