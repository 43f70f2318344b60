#include "Simulate/Tuner.h"
#include "Trace/Tool.h"

#include <llvm/Support/Threading.h>

using namespace llvm;
using namespace specc::trace;

int main(int Count, char **Arguments) {
  cl::OptionCategory Options("Options");
  cl::opt<std::string> Output("o", cl::desc("Write the hints here, for SPECC_HINTS"),
                              cl::value_desc("FILE"), cl::init("-"), cl::cat(Options));
  cl::opt<unsigned> Slaves(
      "slaves", cl::desc("For a sequential trace: how many to tune for (default: the cores)"),
      cl::value_desc("N"), cl::init(hardware_concurrency().compute_thread_count()),
      cl::cat(Options));
  return runTool(Count, Arguments, "Chooses settings for later runs from a trace.\n", Options,
                 [&](const Trace &Run) {
                   Machine On = Machine::of(Run);
                   On.Slaves = std::clamp<unsigned>(Slaves, 2, Machine::MostSlaves);
                   return save(Output, tune(Run, On));
                 });
}
