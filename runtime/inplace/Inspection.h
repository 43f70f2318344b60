// Where an inspector's reports go.
#ifndef SPECC_RUNTIME_INPLACE_INSPECTION_H
#define SPECC_RUNTIME_INPLACE_INSPECTION_H

#include "inplace/AccessSet.h"

namespace specc {

/// One hull for each of its accesses. Only one inspector may run at a time.
void reportTo(StridedInterval *Hulls);
/// The same in more detail, which allocates.
void reportTo(AccessSet *Reaches);

} // namespace specc

#endif
