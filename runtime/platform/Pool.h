// A standing pool of workers on the master's cores.
//
// They are bare kernel threads. Once glibc knows of a second thread, it locks in
// every `malloc` and `putc` for the rest of the run, which would slow the
// program's sequential parts. So a worker may use no more of the C library than
// its mathematics and `errno`.
#ifndef SPECC_RUNTIME_PLATFORM_POOL_H
#define SPECC_RUNTIME_PLATFORM_POOL_H

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>

namespace specc {

class Pool {
public:
  static constexpr unsigned MostChunks = 1024;

  /// Starts threads until, with the caller, there are that many or no more can be.
  void grow(unsigned Wanted);
  unsigned size() const { return Workers; }
  /// After `fork`, whose child has none of them.
  void forgetThreads() { Workers = 1; }

  /// Runs `Body` on each chunk. A worker starts on the same stretch of chunks each
  /// time, which its cache may still hold, and then helps the others.
  void run(unsigned Chunks, const std::function<void(unsigned)> &Body);

private:
  bool startThread();
  void work(unsigned Worker, uint32_t Round);
  [[noreturn]] void serve(unsigned Worker);

  std::atomic<unsigned> Workers = 1;
  std::atomic<unsigned> ChunkCount = 0;
  const std::function<void(unsigned)> *Job = nullptr;
  std::atomic<uint32_t> CurrentRound = 0;
  std::atomic<uint32_t> FinishedRound = 0;
  std::atomic<uint32_t> Unfinished = 0;
  std::atomic<unsigned> Sleepers = 0;
  /// The round in which each chunk is on offer, or 0. A worker that wakes late
  /// can thus take nothing from a round that has passed.
  std::array<std::atomic<uint32_t>, MostChunks> Offered{};
};

} // namespace specc

#endif
