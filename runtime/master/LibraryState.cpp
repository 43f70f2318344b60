#include "master/LibraryState.h"

#include "memory/HiddenState.h"

namespace specc {
namespace {

char *DefaultRandomTable;
drand48_data *Rand48;

/// Switching to another table makes `random` save its position in the old one.
char *parkRandom() {
  static std::array<int32_t, 2> Smallest;
  return setstate(reinterpret_cast<char *>(Smallest.data()));
}

} // namespace

void LibraryState::locate() {
  DefaultRandomTable = parkRandom();
  setstate(DefaultRandomTable);
  // Zero is the initial seed. The result points into the generator's own state.
  unsigned short Seed[3] = {};
  Rand48 = pointerTo<drand48_data>(addressOf(seed48(Seed)) - offsetof(drand48_data, __old_x));
}

LibraryState::LibraryState(ProgramState &State) : State(State), RandomTable(parkRandom()) {
  HiddenState &Shared = hiddenState();
  Shared.Errno = State.Errno;
  Shared.Rand48 = *Rand48;
  Shared.RandomReplaced = RandomTable != DefaultRandomTable;
  if (!Shared.RandomReplaced)
    std::memcpy(Shared.Random.data(), RandomTable, sizeof Shared.Random);
}

LibraryState::~LibraryState() {
  const HiddenState &Shared = hiddenState();
  State.Errno = Shared.Errno;
  *Rand48 = Shared.Rand48;
  if (!Shared.RandomReplaced)
    std::memcpy(RandomTable, Shared.Random.data(), sizeof Shared.Random);
  setstate(RandomTable);
}

} // namespace specc
