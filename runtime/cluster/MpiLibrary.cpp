#include "cluster/MpiLibrary.h"

#include "cluster/Job.h"
#include "memory/Layout.h"
#include "support/Settings.h"

#include <algorithm>
#include <dlfcn.h>
#include <unistd.h>
#include <vector>

namespace specc {
namespace {

void *openMpiLibrary() {
  // The last of Open MPI's is where the build found it, which the loader may not search.
  std::vector<std::string> Names{"libmpi.so.40", SPECC_OPEN_MPI};
  Names.insert(Job(environ).usesPmi() ? Names.begin() : Names.end(),
               {"libmpi.so.12", "libmpich.so.12"});
  // Open MPI 5's launcher says where its own is. The loader may know another version.
  if (std::string_view Folder = variableIn(environ, "OMPI_LIBDIR_LOC"); !Folder.empty())
    Names.insert(Names.begin(), std::string(Folder) + "/libmpi.so.40");
  if (std::string_view Chosen = variableIn(environ, "SPECC_MPI_LIBRARY"); !Chosen.empty())
    Names = {std::string(Chosen)};
  for (const std::string &Name : Names)
    if (void *Library = dlopen(Name.c_str(), RTLD_NOW | RTLD_GLOBAL))
      return Library;
  return nullptr;
}

} // namespace

std::optional<MpiLibrary> MpiLibrary::load() {
  void *Library = openMpiLibrary();
  if (!Library)
    return std::nullopt;
  auto Object = [&](const char *Name) { return addressOf(dlsym(Library, Name)); };
  MpiLibrary Made = Object("ompi_mpi_byte") != 0
                        ? MpiLibrary{.World = Object("ompi_mpi_comm_world"),
                                     .Self = Object("ompi_mpi_comm_self"),
                                     .NoCommunicator = Object("ompi_mpi_comm_null"),
                                     .Byte = Object("ompi_mpi_byte"),
                                     .ErrorsReturn = Object("ompi_mpi_errors_return"),
                                     .AnySource = -1,
                                     .SourceField = 0}
                        : MpiLibrary{.World = 0x44000000,
                                     .Self = 0x44000001,
                                     .NoCommunicator = 0x04000000,
                                     .Byte = 0x4c00010d,
                                     .ErrorsReturn = 0x54000001,
                                     .AnySource = -2,
                                     .SourceField = 2};
  bool HasAll = true;
  auto Bind = [&]<typename Function>(Function *&Entry, const char *Name) {
    Entry = reinterpret_cast<Function *>(dlsym(Library, Name));
    HasAll &= Entry != nullptr;
  };
  Bind(Made.Init, "MPI_Init");
  Bind(Made.Finalize, "MPI_Finalize");
  Bind(Made.CommSize, "MPI_Comm_size");
  Bind(Made.CommRank, "MPI_Comm_rank");
  Bind(Made.CommGetParent, "MPI_Comm_get_parent");
  Bind(Made.CommSetErrhandler, "MPI_Comm_set_errhandler");
  Bind(Made.CommSpawn, "MPI_Comm_spawn");
  Bind(Made.InfoCreate, "MPI_Info_create");
  Bind(Made.InfoSet, "MPI_Info_set");
  Bind(Made.Iallgather, "MPI_Iallgather");
  Bind(Made.Ibarrier, "MPI_Ibarrier");
  Bind(Made.Isend, "MPI_Isend");
  Bind(Made.Irecv, "MPI_Irecv");
  Bind(Made.Iprobe, "MPI_Iprobe");
  Bind(Made.Test, "MPI_Test");
  Bind(Made.GetCount, "MPI_Get_count");
  return HasAll ? std::optional(Made) : std::nullopt;
}

} // namespace specc
