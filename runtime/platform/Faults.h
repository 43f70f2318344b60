// Touching memory that may not be there.
#ifndef SPECC_RUNTIME_PLATFORM_FAULTS_H
#define SPECC_RUNTIME_PLATFORM_FAULTS_H

#include "memory/Layout.h"

#include <array>
#include <csignal>
#include <functional>

namespace specc {

/// Remembers its answers, so it must not outlive a change of the mappings.
class ReadablePages {
public:
  bool holds(Address Where);

private:
  std::array<Address, 64> Known{};
};

/// While it exists, a fault inside `survives` ends only that call, in any thread of the pool. The
/// program must have no handler for faults.
class FaultTrap {
public:
  static constexpr unsigned MostCalls = 1024;

  FaultTrap();
  FaultTrap(const FaultTrap &) = delete;
  FaultTrap &operator=(const FaultTrap &) = delete;
  ~FaultTrap();

  /// Calls that run at once have different numbers. Nothing in `Body` is cleaned up after a fault.
  static bool survives(unsigned Number, const std::function<void()> &Body);

private:
  static constexpr std::array Caught{SIGSEGV, SIGBUS, SIGFPE, SIGILL};

  std::array<struct sigaction, Caught.size()> Before{};
};

} // namespace specc

#endif
