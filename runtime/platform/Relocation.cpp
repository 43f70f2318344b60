#include "platform/Relocation.h"

#include "platform/Mappings.h"
#include "platform/System.h"

#include <algorithm>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace specc {
namespace {

std::array<Extent, 2> KeptFree;

} // namespace

void keepMastersAddressesFree() {
  // With a page at its end, `malloc` cannot use the usual heap.
  Address Heap = alignUp(addressOf(sbrk(0)), PageSize);
  if (mapMemory({Heap, Heap + PageSize}, Access::None, false))
    KeptFree[0] = {Heap, Heap + PageSize};
  void *Below = mmap(nullptr, TiB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Below != MAP_FAILED)
    KeptFree[1] = {addressOf(Below), addressOf(Below) + TiB};
}

void leaveStack(void (*Serve)(const ExtentSet &Spare)) {
  constexpr size_t StackSize = 8 * MiB;
  auto *Copies = new std::vector<char *>;
  for (char **Each = environ; *Each; ++Each)
    Copies->push_back(strdup(*Each));
  Copies->push_back(nullptr);
  environ = Copies->data();
  program_invocation_name = program_invocation_short_name = strdup(program_invocation_name);

  static ExtentSet Spare;
  std::ranges::for_each(KeptFree, [](Extent Each) { Spare.add(Each); });
  for (const Mapping &Each : readMappings())
    if (Each.Range.contains(addressOf(__builtin_frame_address(0))))
      Spare.add(Each.Range);
  if (char *Stack = reserve(StackSize))
    runOnStack({Stack, StackSize}, [Serve] { Serve(Spare); });
  _exit(1);
}

} // namespace specc
