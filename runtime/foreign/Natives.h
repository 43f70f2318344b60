// The functions of the C library that another library may call in a task.
#ifndef SPECC_RUNTIME_FOREIGN_NATIVES_H
#define SPECC_RUNTIME_FOREIGN_NATIVES_H

#include "memory/Layout.h"

#include <string_view>

namespace specc {

/// What a task calls for the function of that name, which lies at `Real`: its stand-in, or itself
/// if it only computes. Zero if there is nothing.
Address nativeFor(std::string_view Name, Address Real);

} // namespace specc

#endif
