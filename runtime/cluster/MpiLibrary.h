// The MPI library, loaded when it is needed: Open MPI, or one with MPICH's binary interface.
//
// The two have the same functions but other handles and constants, which each keeps stable for as
// long as its library keeps its number. With those as data, one executable runs on either.
#ifndef SPECC_RUNTIME_CLUSTER_MPILIBRARY_H
#define SPECC_RUNTIME_CLUSTER_MPILIBRARY_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace specc {

struct MpiLibrary {
  /// A pointer in Open MPI and an `int` in MPICH. Either is passed in a register, and either can be
  /// stored into one of these that holds 0.
  using Handle = uintptr_t;
  /// Room for either `MPI_Status`.
  struct alignas(size_t) Status : std::array<int, 6> {};

  static constexpr int Success = 0;
  static constexpr int AnyTag = -1;

  /// The one that SPECC_MPI_LIBRARY names, or else the one that suits the launcher.
  static std::optional<MpiLibrary> load();

  int sourceOf(const Status &Of) const { return Of[SourceField]; }
  int tagOf(const Status &Of) const { return Of[SourceField + 1]; }

  Handle World, Self, NoCommunicator, Byte, ErrorsReturn;
  int AnySource;
  size_t SourceField;

  int (*Init)(int *, char ***);
  int (*Finalize)();
  int (*CommSize)(Handle, int *);
  int (*CommRank)(Handle, int *);
  int (*CommGetParent)(Handle *);
  int (*CommSetErrhandler)(Handle, Handle);
  int (*CommSpawn)(const char *, char **, int, Handle, int, Handle, Handle *, int *);
  int (*InfoCreate)(Handle *);
  int (*InfoSet)(Handle, const char *, const char *);
  int (*Iallgather)(const void *, int, Handle, void *, int, Handle, Handle, Handle *);
  int (*Ibarrier)(Handle, Handle *);
  int (*Isend)(const void *, int, Handle, int, int, Handle, Handle *);
  int (*Irecv)(void *, int, Handle, int, int, Handle, Handle *);
  int (*Iprobe)(int, int, Handle, int *, Status *);
  int (*Test)(Handle *, int *, Status *);
  int (*GetCount)(const Status *, Handle, int *);
};

} // namespace specc

#endif
