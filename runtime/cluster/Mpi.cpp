#include "cluster/Mpi.h"

#include "cluster/MpiLibrary.h"
#include "cluster/MpiSettings.h"
#include "platform/Files.h"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <map>
#include <set>

namespace specc {
namespace {

/// MPI counts are `int`, so long messages travel in parts.
constexpr size_t LongestPart = size_t(256) << 20;
constexpr int MorePartsTag = 1000;

} // namespace

struct Mpi::State {
  using Handle = MpiLibrary::Handle;
  /// A communicator, and a rank in it.
  using Endpoint = std::pair<Handle, int>;

  struct Departure {
    Bytes Body;
    std::vector<Handle> Requests;
  };
  struct Part {
    Bytes Body;
    int Tag = 0;
    Handle Request = 0;
  };

  MpiLibrary Library;
  /// Those on which messages can come.
  std::vector<Handle> Communicators;
  std::map<uint32_t, Endpoint> Endpoints;
  std::map<Endpoint, uint32_t> Numbers;
  int Ranks = 0;
  bool WasLaunched = false;

  std::list<Departure> Sending;
  /// By sender. Receiving without waiting keeps one dead peer from blocking all.
  std::map<uint32_t, std::list<Part>> Receiving;

  /// MPI's sockets as last seen, and the peers that there has been traffic with.
  std::vector<pollfd> Connections;
  std::set<uint32_t> Connected;
  Seconds NextScan = 0;

  static std::unique_ptr<State> initialize() {
    tuneMpi();
    std::optional<MpiLibrary> Loaded = MpiLibrary::load();
    if (!Loaded || Loaded->Init(nullptr, nullptr) != MpiLibrary::Success)
      return nullptr;
    auto Made = std::make_unique<State>(*Loaded);
    Loaded->CommSize(Loaded->World, &Made->Ranks);
    return Made;
  }

  void listenOn(Handle Communicator) {
    Library.CommSetErrhandler(Communicator, Library.ErrorsReturn);
    Communicators.push_back(Communicator);
  }

  void name(uint32_t Number, Endpoint Where) {
    Endpoints[Number] = Where;
    Numbers[Where] = Number;
  }

  void noteTraffic(uint32_t Peer) {
    if (Connected.insert(Peer).second)
      NextScan = 0;
  }

  bool isComplete(Handle &Request) const {
    int Done = 0;
    MpiLibrary::Status Ignored{};
    return Library.Test(&Request, &Done, &Ignored) == MpiLibrary::Success && Done != 0;
  }

  std::vector<Role> exchangeRoles(Role Own) const {
    std::vector<Role> Roles(Ranks);
    Handle Request = 0;
    Library.Iallgather(&Own, 1, Library.Byte, Roles.data(), 1, Library.Byte, Library.World,
                       &Request);
    for (Seconds Start = now(); !isComplete(Request);)
      waitFor({}, pollInterval(now() - Start));
    return Roles;
  }

  bool acceptPart(Handle Communicator) {
    int Found = 0;
    MpiLibrary::Status Status{};
    // The first probe may only move a message from the socket into MPI.
    for (int Try = 0; Try < 2 && Found == 0; ++Try)
      Library.Iprobe(Library.AnySource, MpiLibrary::AnyTag, Communicator, &Found, &Status);
    if (Found == 0)
      return false;
    int Size = 0;
    int Source = Library.sourceOf(Status);
    Library.GetCount(&Status, Library.Byte, &Size);
    uint32_t Sender = Numbers.at({Communicator, Source});
    noteTraffic(Sender);
    Part &Next = Receiving[Sender].emplace_back(Bytes(Size), Library.tagOf(Status));
    Library.Irecv(Next.Body.data(), Size, Library.Byte, Source, Next.Tag, Communicator,
                  &Next.Request);
    return true;
  }

  std::optional<Message> takeWhole(uint32_t Sender, std::list<Part> &Parts) const {
    auto Last = std::ranges::find_if(Parts, [](Part &Each) { return Each.Tag != MorePartsTag; });
    if (Last == Parts.end() || !std::all_of(Parts.begin(), std::next(Last),
                                            [&](Part &Each) { return isComplete(Each.Request); }))
      return std::nullopt;
    Message Whole{MessageKind(Last->Tag), Sender, std::move(Parts.front().Body)};
    ++Last;
    for (Parts.pop_front(); Parts.begin() != Last; Parts.pop_front())
      Whole.Body.insert(Whole.Body.end(), Parts.front().Body.begin(), Parts.front().Body.end());
    return Whole;
  }

  std::optional<Message> takeAnyWhole() {
    for (auto Next = Receiving.begin(); Next != Receiving.end(); ++Next)
      if (std::optional<Message> Whole = takeWhole(Next->first, Next->second)) {
        if (Next->second.empty())
          Receiving.erase(Next);
        return Whole;
      }
    return std::nullopt;
  }
};

Mpi::Mpi(std::unique_ptr<State> Started) : Self(std::move(Started)) {}

/// MPI may complain of messages that nobody has received, on the program's streams.
Mpi::~Mpi() {
  constexpr Seconds Patience = 1;
  Seconds Start = now();
  auto ReceiveUntil = [&](auto IsDone) {
    while ((receive() || !IsDone()) && now() < Start + Patience)
      waitFor({}, pollInterval(now() - Start));
  };
  ReceiveUntil([&] { return flushed(); });
  if (State::Handle Barrier = 0; Self->WasLaunched) {
    Self->Library.Ibarrier(Self->Library.World, &Barrier);
    while (receive() || !Self->isComplete(Barrier))
      waitFor({}, pollInterval(now() - Start));
  }
  Self->Library.Finalize();
}

std::unique_ptr<Mpi> Mpi::join(Role Own) {
  std::unique_ptr<State> Made = State::initialize();
  if (!Made)
    return nullptr;
  const MpiLibrary &Library = Made->Library;
  State::Handle Parent = 0;
  Library.CommGetParent(&Parent);
  std::vector<Role> Roles(Made->Ranks, Role::Slave);
  if (Own == Role::Slave && Parent != Library.NoCommunicator) {
    Made->listenOn(Parent);
    Made->name(ToMaster, {Parent, 0});
  } else {
    Roles = Made->exchangeRoles(Own);
    Made->WasLaunched = true;
  }
  Made->listenOn(Library.World);

  int OwnRank = 0;
  Library.CommRank(Library.World, &OwnRank);
  auto Master = int(std::ranges::find(Roles, Role::Master) - Roles.begin());
  uint32_t Slaves = 0;
  for (int Rank = 0; Rank < Made->Ranks && (Own == Role::Slave || OwnRank == Master); ++Rank)
    if (Rank == Master || Roles[Rank] == Role::Slave)
      Made->name(Rank == Master ? ToMaster : Slaves++, {Library.World, Rank});
  return std::unique_ptr<Mpi>(new Mpi(std::move(Made)));
}

std::unique_ptr<Mpi> Mpi::spawn(const std::string &Path, const char *Argument, unsigned Count) {
  std::unique_ptr<State> Made = State::initialize();
  if (!Made)
    return nullptr;
  const MpiLibrary &Library = Made->Library;
  Library.CommSetErrhandler(Library.Self, Library.ErrorsReturn);
  // A spawn ignores the default, and would put the first slave of every run on the same core.
  State::Handle Placement = 0;
  Library.InfoCreate(&Placement);
  if (const char *Binding = std::getenv("OMPI_MCA_hwloc_base_binding_policy"))
    Library.InfoSet(Placement, "bind_to", Binding);
  char *Arguments[] = {const_cast<char *>(Argument), nullptr};
  State::Handle Children = 0;
  if (Library.CommSpawn(Path.c_str(), Arguments, int(Count), Placement, 0, Library.Self, &Children,
                        nullptr) != MpiLibrary::Success)
    return nullptr;
  Made->listenOn(Children);
  for (unsigned Slave = 0; Slave < Count; ++Slave)
    Made->name(Slave, {Children, Slave});
  return std::unique_ptr<Mpi>(new Mpi(std::move(Made)));
}

unsigned Mpi::ranks() const { return Self->Ranks; }
unsigned Mpi::slaveCount() const { return Self->Endpoints.size() - (hasMaster() ? 1 : 0); }
bool Mpi::wasLaunched() const { return Self->WasLaunched; }
bool Mpi::hasMaster() const { return Self->Endpoints.contains(ToMaster); }

void Mpi::send(Message Outgoing) {
  auto [Communicator, Rank] = Self->Endpoints.at(Outgoing.Slave);
  Self->noteTraffic(Outgoing.Slave);
  State::Departure &Pending = Self->Sending.emplace_back(std::move(Outgoing.Body));
  std::span<const char> Rest = Pending.Body;
  do {
    std::span<const char> Part = Rest.first(std::min(Rest.size(), LongestPart));
    Rest = Rest.subspan(Part.size());
    State::Handle Request = 0;
    if (Self->Library.Isend(Part.data(), int(Part.size()), Self->Library.Byte, Rank,
                            Rest.empty() ? int(Outgoing.Kind) : MorePartsTag, Communicator,
                            &Request) == MpiLibrary::Success)
      Pending.Requests.push_back(Request);
  } while (!Rest.empty());
}

bool Mpi::flushed() {
  Self->Sending.remove_if([&](State::Departure &Pending) {
    return std::ranges::all_of(Pending.Requests,
                               [&](State::Handle &Each) { return Self->isComplete(Each); });
  });
  return Self->Sending.empty();
}

std::optional<Message> Mpi::receive() {
  flushed();
  for (State::Handle Communicator : Self->Communicators)
    while (Self->acceptPart(Communicator))
      if (std::optional<Message> Whole = Self->takeAnyWhole())
        return Whole;
  return Self->takeAnyWhole();
}

void Mpi::wait(Seconds SinceTraffic, pollfd Also) {
  constexpr Seconds ScanInterval = 0.1;
  std::vector<pollfd> &Interests = Self->Connections;
  // MPI cannot sleep until a message comes, but a TCP socket of its own tells when one does.
  if (now() > Self->NextScan) {
    Self->NextScan = now() + ScanInterval;
    Interests.clear();
    for (int Descriptor : openDescriptors())
      if (isTcpConnection(Descriptor))
        Interests.push_back({Descriptor, POLLIN, 0});
  }
  // A socket that MPI leaves unread must not make this spin.
  bool WasReady = std::ranges::any_of(Interests, &pollfd::revents) && SinceTraffic > 1e-3;
  for (pollfd &Each : Interests)
    Each.revents = 0;
  if (WasReady || !Self->Sending.empty() || !Self->Receiving.empty())
    return waitFor({&Also, 1}, pollInterval(SinceTraffic));
  Interests.push_back(Also);
  waitFor(Interests, pollInterval(8 * SinceTraffic + 4e-3));
  Interests.pop_back();
}

Seconds pollInterval(Seconds SinceTraffic) { return std::clamp(SinceTraffic / 16, 20e-6, 2e-3); }

} // namespace specc
