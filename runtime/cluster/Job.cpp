#include "cluster/Job.h"

#include "platform/Process.h"
#include "platform/Supervisor.h"
#include "support/Settings.h"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <vector>

namespace specc {
namespace {

/// The innermost launcher first: mpirun and mpiexec may run inside a job of Slurm.
constexpr std::pair<const char *, const char *> RankAndSize[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};

unsigned numberAtStartOf(std::string_view Text) {
  unsigned Number = 0;
  std::from_chars(Text.begin(), Text.end(), Number);
  return Number;
}

/// The ranks that have a command of mpirun to themselves, as a master does.
std::vector<unsigned> ranksThatRunAlone(std::string_view Commands) {
  std::vector<unsigned> Found;
  unsigned First = 0;
  for (auto Word : std::views::split(Commands, ' ')) {
    unsigned Count = numberAtStartOf({Word.begin(), Word.end()});
    if (Count == 1)
      Found.push_back(First);
    First += Count;
  }
  return Found;
}

std::string fileOf(const std::string &Process, const char *Name) {
  return readFile(("/proc/" + Process + '/' + Name).c_str());
}

bool hasLoadedMpi(const std::string &Process) {
  return fileOf(Process, "maps").find("/libmpi") != std::string::npos;
}

/// Scripts may stand between the launcher and its rank. An MPI program or a companion may not.
bool isRankTakenByAncestor(std::string_view RankVariable) {
  std::string Entry = '\0' + std::string(RankVariable) + '=';
  for (std::string Process = std::to_string(parentProcessId());
       ('\0' + fileOf(Process, "environ")).find(Entry) != std::string::npos;) {
    if (hasLoadedMpi(Process) || fileOf(Process, "comm").starts_with(ServerName))
      return true;
    // pid (name) state parent ...
    std::string Status = fileOf(Process, "stat");
    size_t Parent = std::min(Status.rfind(')') + sizeof ") S", Status.size());
    Process = std::to_string(numberAtStartOf(Status.substr(Parent)));
  }
  return false;
}

} // namespace

Job::Job(char *const *Environment)
    : Ranks(variableIn(Environment, "SPECC_RANKS")),
      Commands(variableIn(Environment, "OMPI_APP_CTX_NUM_PROCS")) {
  for (auto [RankName, SizeName] : RankAndSize) {
    Size = numberAtStartOf(variableIn(Environment, SizeName));
    if (Size != 0) {
      RankVariable = RankName;
      Rank = numberAtStartOf(variableIn(Environment, RankName));
      return;
    }
  }
}

bool Job::mayHaveMaster() const {
  return sharesRanks() || (Size > 1 && Ranks.empty() && !ranksThatRunAlone(Commands).empty());
}

bool Job::mayHaveSlaves() const {
  return mayHaveMaster() &&
         (sharesRanks() || std::ranges::count(ranksThatRunAlone(Commands), Rank) != 0) &&
         !programUsesMpi() && !isRankTakenByAncestor(RankVariable);
}

bool programUsesMpi() { return hasLoadedMpi("self"); }

} // namespace specc
