// The master runs another library's own code while slaves run later iterations, and no guard can
// be compiled into that. Whatever it does beyond memory, it does through the C library. So each
// import of the C library that a task could not call is led through
//
//   if (inside another library) specc_interrupt();
//
// after which the library may jump out, fork, or close a stream.
#ifndef SPECC_RUNTIME_FOREIGN_WATCH_H
#define SPECC_RUNTIME_FOREIGN_WATCH_H

namespace specc {

/// When a region ends. The calls that the master is in will not say that they have returned.
void forgetLibraryCalls();

} // namespace specc

#endif
