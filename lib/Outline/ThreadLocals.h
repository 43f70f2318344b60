// Tasks run only while the program has one thread, and use that thread's variables as they use
// globals. A slave's own lie at other addresses, or beside the C library's, so
//
//   p = &v      becomes      p = specc_thread_local(&v)
//
// and the variables get pages of their own, which a slave can map as it maps the rest.
#ifndef SPECC_OUTLINE_THREADLOCALS_H
#define SPECC_OUTLINE_THREADLOCALS_H

#include <llvm/IR/Instructions.h>

#include <optional>
#include <string>

namespace specc {

/// Both take a call of `llvm.threadlocal.address`.
std::optional<std::string> obstacleToThreadLocal(const llvm::CallBase &Address);
void useMastersThreadLocal(llvm::CallInst &Address);

} // namespace specc

#endif
