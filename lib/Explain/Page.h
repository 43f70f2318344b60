// A page is one file that needs no other: its data, the script that shows them, and the style.
#ifndef SPECC_EXPLAIN_PAGE_H
#define SPECC_EXPLAIN_PAGE_H

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/JSON.h>

namespace specc {

/// `Scripts` are files in lib/specc/page. They find `Data` in the variable `data`.
llvm::Expected<std::string> assemblePage(llvm::StringRef Title, const llvm::json::Value &Data,
                                         llvm::ArrayRef<const char *> Scripts);

} // namespace specc

#endif
