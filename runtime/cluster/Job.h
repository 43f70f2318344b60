// What a launcher (mpirun, mpiexec or srun) says about this process, through its environment.
//
// A rank can start MPI only once, and the other ranks then wait for all. So a master starts it only
// if it has reason to expect slaves, and nobody else can have a use for its rank.
#ifndef SPECC_RUNTIME_CLUSTER_JOB_H
#define SPECC_RUNTIME_CLUSTER_JOB_H

#include <cstdint>
#include <string_view>

namespace specc {

class Job {
public:
  /// Allocates nothing, so it can run before the heap is chosen.
  explicit Job(char *const *Environment);

  unsigned rank() const { return Rank; }
  /// 0 without a launcher.
  unsigned size() const { return Size; }
  /// The launcher speaks MPICH's protocol.
  bool usesPmi() const { return RankVariable == "PMI_RANK"; }

  /// SPECC_RANKS=shared is in force.
  bool sharesRanks() const { return Size > 1 && Ranks == "shared"; }
  /// Whether a slave that is one of the ranks can expect a master.
  bool mayHaveMaster() const;
  /// Whether this master can expect the other ranks to be its slaves.
  bool mayHaveSlaves() const;

private:
  std::string_view RankVariable;
  std::string_view Ranks;
  /// How many ranks each of mpirun's commands has.
  std::string_view Commands;
  unsigned Rank = 0;
  unsigned Size = 0;
};

/// The program is linked with MPI, so the ranks are its own.
bool programUsesMpi();

} // namespace specc

#endif
