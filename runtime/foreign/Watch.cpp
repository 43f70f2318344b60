// No guard can be compiled into another library's code, which may jump out, fork or close a stream.
// So the master stops all tasks before it calls one itself.
#include "specc/abi.h"

__attribute__((nothrow)) void specc_enter_library() {
  if (specc_speculating != 0)
    specc_interrupt();
}

__attribute__((nothrow)) void specc_leave_library() {}
