// A slave's view of the master's memory. Tasks write to it freely, since the
// tracker puts everything back.
#ifndef SPECC_RUNTIME_SLAVE_VIEW_H
#define SPECC_RUNTIME_SLAVE_VIEW_H

#include "memory/Patch.h"
#include "transport/Protocol.h"

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace specc {

class View {
public:
  virtual ~View() = default;

  /// Whether the master's present memory is mapped at layout::LiveOffset.
  virtual bool isLive() const = 0;
  /// Drops all that may be stale. `Copied` are the pages that tasks have pinned.
  virtual void forget(std::span<const Extent> Copied) = 0;
  /// Learns of committed writes.
  virtual void update(const Changes &Committed) = 0;
  /// Whether a fault was only for memory that had not been fetched yet.
  virtual bool resolveFault(Address Where) = 0;
};

/// On the master's host: a private mapping of its memory file. Null on failure.
std::unique_ptr<View> mapLocalView(int MemoryFile);

/// Elsewhere: a cache, whose ranges `Fetch` brings up to date on demand. Null on failure.
std::unique_ptr<View> mapRemoteView(std::function<void(Extent)> Fetch);

} // namespace specc

#endif
