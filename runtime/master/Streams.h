// The program's stdio streams while tasks run: input is peeked at without
// blocking or consuming it, and output is replayed in order.
#ifndef SPECC_RUNTIME_MASTER_STREAMS_H
#define SPECC_RUNTIME_MASTER_STREAMS_H

#include "transport/Protocol.h"

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <span>
#include <sys/stat.h>
#include <vector>

namespace specc {

class Streams {
public:
  Streams() = default;
  Streams(const Streams &) = delete;
  Streams &operator=(const Streams &) = delete;
  ~Streams() { consume(); }

  /// Opens a window of at most that size. False if the stream cannot have one.
  bool peek(Address Stream, size_t Size);
  std::vector<InputWindow> windows() const;

  /// Whether writing will do to each stream what the task took for granted.
  bool canReplay(std::span<const char> Effects);
  void replay(std::span<const char> Effects);

private:
  struct Window {
    FILE *Stream = nullptr;
    struct stat File{};
    off_t Offset = 0;
    /// In the program's heap, where slaves can see it.
    std::unique_ptr<char, decltype(&std::free)> Contents{nullptr, std::free};
    InputWindow Shown;
    /// Where the stream itself stands in it.
    size_t Consumed = 0;
  };

  struct Outlet {
    FILE *Stream = nullptr;
    /// Tasks knew how it flushes, and so which calls they could merge.
    bool TakesText = false;
  };

  /// Takes from each stream what committed tasks have read.
  void consume();
  bool canWrite(FILE *Stream, EffectKind How);

  std::vector<Window> Open;
  std::vector<Outlet> Writable;
};

} // namespace specc

#endif
