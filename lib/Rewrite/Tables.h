// Writes the C source of the tables through which the runtime knows a program.
#ifndef SPECC_REWRITE_TABLES_H
#define SPECC_REWRITE_TABLES_H

#include "Graph/Program.h"

#include <string_view>

namespace specc {

std::string generateTables(const Program &Whole, std::string_view SlavePath, uint64_t BuildId);

} // namespace specc

#endif
