// The program's stdio streams while tasks run: input is peeked at without
// blocking or consuming it, and output is replayed in order.
#ifndef SPECC_RUNTIME_LIBRARY_STREAMS_H
#define SPECC_RUNTIME_LIBRARY_STREAMS_H

#include "engine/Protocol.h"
#include "library/Observation.h"
#include "platform/Files.h"
#include "platform/Mappings.h"

#include <cstdio>
#include <span>
#include <vector>

namespace specc {

class Streams {
public:
  Streams() = default;
  Streams(const Streams &) = delete;
  Streams &operator=(const Streams &) = delete;
  ~Streams();
  /// The program may now do anything with them.
  void forget();
  /// Whether tasks may be counting on the stream, or on the file behind the descriptor.
  static bool isInUse(Address Stream);

  /// Opens a window of at most that size. False if the stream cannot have one.
  bool peek(Address Stream, size_t Size);
  std::vector<InputWindow> windows() const;

  /// Whether the master can read the stream itself, and tell afterwards how far.
  static bool canFollow(Address Stream);
  /// Takes from each stream what committed tasks have read.
  void consume();
  /// Moves the windows' positions past what the master has read. False if it has left one.
  bool follow();

  /// Whether writing will do to each stream what the task took for granted.
  bool canReplay(std::span<const char> Effects);
  void replay(std::span<const char> Effects);

private:
  struct Window {
    /// Null for a descriptor.
    FILE *Stream = nullptr;
    OpenFile File;
    int64_t Offset = 0;
    ScratchPages Contents;
    InputWindow Shown;
    /// Where the stream itself stands in it.
    size_t Consumed = 0;
  };

  struct Outlet {
    Address Stream = 0;
    OpenFile File;
    /// Tasks knew how it flushes, and so which calls they could merge.
    bool TakesText = false;
  };

  bool canWrite(Address Where, EffectKind How);
  bool stillHolds(const Observation &Seen) const;

  /// Also those that got no window.
  std::vector<Address> Asked;
  std::vector<Window> Open;
  std::vector<Outlet> Writable;
};

} // namespace specc

#endif
