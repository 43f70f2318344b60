#include "cluster/Mpi.h"
#include "platform/Channel.h"
#include "platform/Files.h"

#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <dlfcn.h>
#include <list>
#include <map>

namespace specc {
namespace {

/// MPI counts are `int`, so long messages travel in parts.
constexpr size_t LongestPart = size_t(256) << 20;
constexpr int MorePartsTag = 1000;

} // namespace

#define SPECC_MPI(Name) reinterpret_cast<decltype(&(Name))>(dlsym(Library, #Name))

struct Mpi::State {
  void *Library = dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL);

  template <typename Handle> Handle handle(const char *Name) const {
    return static_cast<Handle>(dlsym(Library, Name));
  }

  decltype(&MPI_Isend) Isend = SPECC_MPI(MPI_Isend);
  decltype(&MPI_Irecv) Irecv = SPECC_MPI(MPI_Irecv);
  decltype(&MPI_Iprobe) Iprobe = SPECC_MPI(MPI_Iprobe);
  decltype(&MPI_Testall) Testall = SPECC_MPI(MPI_Testall);
  decltype(&MPI_Get_count) GetCount = SPECC_MPI(MPI_Get_count);
  MPI_Datatype Byte = handle<MPI_Datatype>("ompi_mpi_byte");
  MPI_Comm Peers = handle<MPI_Comm>("ompi_mpi_comm_world");

  struct Transfer {
    Message Content;
    std::vector<MPI_Request> Requests;
  };
  std::list<Transfer> Sending;
  /// MPI's, as last seen.
  std::vector<pollfd> Connections;
  Seconds NextScan = 0;
  /// By rank. Receiving without waiting keeps one dead peer from blocking all.
  struct Arrival : Transfer {
    bool LastPart = false;
  };
  std::map<int, Arrival> Receiving;

  bool complete(Transfer &Pending) const {
    int Done = 0;
    return Testall(int(Pending.Requests.size()), Pending.Requests.data(), &Done,
                   MPI_STATUSES_IGNORE) == MPI_SUCCESS &&
           Done != 0;
  }

  bool initialize() {
    if (!Library || SPECC_MPI(MPI_Init)(nullptr, nullptr) != MPI_SUCCESS)
      return false;
    MPI_Comm Parent = nullptr;
    SPECC_MPI(MPI_Comm_get_parent)(&Parent);
    if (Parent != handle<MPI_Comm>("ompi_mpi_comm_null"))
      Peers = Parent;
    returnErrors(Peers);
    return true;
  }

  void returnErrors(MPI_Comm Group) const {
    SPECC_MPI(MPI_Comm_set_errhandler)
    (Group, handle<MPI_Errhandler>("ompi_mpi_errors_return"));
  }

  bool spawn(const std::string &Path, const char *Argument, unsigned Count) {
    auto *Alone = handle<MPI_Comm>("ompi_mpi_comm_self");
    returnErrors(Alone);
    // A spawn ignores the default, and would put the first slave of every run on the same core.
    MPI_Info Placement = nullptr;
    SPECC_MPI(MPI_Info_create)(&Placement);
    if (const char *Binding = std::getenv("OMPI_MCA_hwloc_base_binding_policy"))
      SPECC_MPI(MPI_Info_set)(Placement, "bind_to", Binding);
    char *Arguments[] = {const_cast<char *>(Argument), nullptr};
    if (SPECC_MPI(MPI_Comm_spawn)(Path.c_str(), Arguments, int(Count), Placement, 0, Alone, &Peers,
                                  MPI_ERRCODES_IGNORE) != MPI_SUCCESS)
      return false;
    returnErrors(Peers);
    return true;
  }

  void finalize() const { SPECC_MPI(MPI_Finalize)(); }

  void acceptNextPart() {
    int Found = 0;
    MPI_Status Status;
    // The first probe may only move a message from the socket into MPI.
    for (int Try = 0; Try < 2 && Found == 0; ++Try)
      Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, Peers, &Found, &Status);
    if (Found == 0)
      return;
    Arrival &Next = Receiving[Status.MPI_SOURCE];
    if (Next.LastPart || !complete(Next))
      return;
    int Size = 0;
    GetCount(&Status, Byte, &Size);
    Bytes &Body = Next.Content.Body;
    Body.resize(Body.size() + Size);
    Irecv(Body.data() + Body.size() - Size, Size, Byte, Status.MPI_SOURCE, Status.MPI_TAG, Peers,
          &Next.Requests.emplace_back());
    Next.LastPart = Status.MPI_TAG != MorePartsTag;
    if (Next.LastPart)
      Next.Content.Kind = MessageKind(Status.MPI_TAG);
    Next.Content.Slave = Status.MPI_SOURCE;
  }
};

Mpi::Mpi(std::unique_ptr<State> Started) : Self(std::move(Started)) {}
Mpi::~Mpi() { Self->finalize(); }

std::unique_ptr<Mpi> Mpi::start() {
  auto Started = std::make_unique<State>();
  if (!Started->initialize())
    return nullptr;
  return std::unique_ptr<Mpi>(new Mpi(std::move(Started)));
}

bool Mpi::spawn(const std::string &Path, const char *Argument, unsigned Count) {
  return Self->spawn(Path, Argument, Count);
}

void Mpi::send(Message Outgoing) {
  State::Transfer &Pending = Self->Sending.emplace_back();
  Pending.Content = std::move(Outgoing);
  std::span<const char> Rest = Pending.Content.Body;
  do {
    std::span<const char> Part = Rest.first(std::min(Rest.size(), LongestPart));
    Rest = Rest.subspan(Part.size());
    Self->Isend(Part.data(), int(Part.size()), Self->Byte, int(Pending.Content.Slave),
                Rest.empty() ? int(Pending.Content.Kind) : MorePartsTag, Self->Peers,
                &Pending.Requests.emplace_back());
  } while (!Rest.empty());
}

bool Mpi::flushed() {
  Self->Sending.remove_if([&](State::Transfer &Pending) { return Self->complete(Pending); });
  return Self->Sending.empty();
}

std::optional<Message> Mpi::receive() {
  flushed();
  Self->acceptNextPart();
  for (auto &[Rank, Next] : Self->Receiving) {
    if (!Next.LastPart || !Self->complete(Next))
      continue;
    Message Arrived = std::move(Next.Content);
    Self->Receiving.erase(int(Arrived.Slave));
    return Arrived;
  }
  return std::nullopt;
}

void Mpi::wait(Seconds SinceTraffic, pollfd Also) {
  constexpr Seconds ScanInterval = 0.1;
  constexpr int MostDescriptors = 64;
  std::vector<pollfd> &Interests = Self->Connections;
  // MPI cannot sleep until a message comes, but a TCP socket of its own tells when one does.
  if (now() > Self->NextScan) {
    Self->NextScan = now() + ScanInterval;
    Interests.clear();
    for (int Descriptor = 0; Descriptor < MostDescriptors; ++Descriptor)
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

unsigned launchedRanks() {
  const char *Size = std::getenv("OMPI_COMM_WORLD_SIZE");
  return Size ? std::strtoul(Size, nullptr, 10) : 0;
}

} // namespace specc
