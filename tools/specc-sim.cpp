#include "Simulate/Sweep.h"
#include "Trace/Tool.h"

#include <cmath>

using namespace llvm;
using namespace specc::trace;

namespace {

cl::OptionCategory Options("Options");
cl::opt<std::string>
    Slaves("slaves",
           cl::desc("A number, 'unlimited', a list, or a range that doubles (default 1..128)"),
           cl::init("1..128"), cl::cat(Options));
cl::opt<unsigned> Submasters("submasters", cl::desc("How many slaves may hand out nested blocks"),
                             cl::init(Machine::MostSlaves), cl::cat(Options));
cl::opt<bool> NoSpeculation("no-speculation",
                            cl::desc("Start a block only once its inputs are final"),
                            cl::cat(Options));
cl::opt<bool> Json("json", cl::desc("Print JSON"), cl::cat(Options));
cl::opt<std::string> Plot("plot", cl::desc("Draw the speedups as SVG"), cl::value_desc("FILE"),
                          cl::cat(Options));
cl::opt<double> Latency("latency", cl::desc("Seconds one way; makes the slaves remote"),
                        cl::cat(Options));
cl::opt<double> Bandwidth("bandwidth", cl::desc("Bytes a second; makes the slaves remote"),
                          cl::cat(Options));
cl::opt<double> Speed("cpu-speed", cl::desc("Relative to the traced machine"), cl::cat(Options));
cl::opt<double> Initialization("initialization", cl::desc("Seconds to start the slaves"),
                               cl::cat(Options));
cl::opt<double> StartUp("start-up", cl::desc("Seconds for an empty task"), cl::cat(Options));
cl::opt<double> Transmission("transmission", cl::desc("Processor seconds for each byte sent"),
                             cl::cat(Options));
cl::opt<double> Update("update", cl::desc("Seconds to check or commit 64 bytes"), cl::cat(Options));
cl::opt<double> Deletion("deletion", cl::desc("Seconds to cancel a task"), cl::cat(Options));

Expected<Machine> describeMachine(const Trace &Run) {
  Machine On = Machine::of(Run);
  On.Submasters = Submasters;
  On.Speculates = !NoSpeculation;
  On.Remote |= Latency.getNumOccurrences() + Bandwidth.getNumOccurrences() != 0;
  for (auto [Option, Setting] : {std::pair(&Latency, &On.Latency),
                                 {&Bandwidth, &On.Bandwidth},
                                 {&Speed, &On.Speed},
                                 {&Initialization, &On.Cost.Initialization},
                                 {&StartUp, &On.Cost.StartUp},
                                 {&Transmission, &On.Cost.Transmission},
                                 {&Update, &On.Cost.Update},
                                 {&Deletion, &On.Cost.Deletion}}) {
    if (Option->getNumOccurrences() == 0)
      continue;
    bool Divides = Option == &Bandwidth || Option == &Speed;
    *Setting = *Option;
    if (!std::isfinite(*Setting) || *Setting < (Divides ? 1e-3 : 0))
      return createStringError("--" + Option->ArgStr + " must be a number from " +
                               (Divides ? "0.001" : "0") + " up");
  }
  return On;
}

Error predict(const Trace &Run) {
  if (!Run.Tree)
    return createStringError(
        "the simulator needs the trace of a sequential run: set SPECC_SLAVES=0 with SPECC_TRACE");
  Expected<Machine> On = describeMachine(Run);
  Expected<std::vector<unsigned>> Counts = On ? parseSlaveCounts(Slaves) : On.takeError();
  if (!Counts)
    return Counts.takeError();
  Sweep Results(Run, *On, *Counts);
  outs() << (Json ? Results.asJson() : Results.asText());
  if (Plot.empty())
    return Error::success();
  Expected<std::string> Picture = Results.asSvg();
  return Picture ? save(Plot, *Picture) : Picture.takeError();
}

} // namespace

int main(int Count, char **Arguments) {
  return runTool(Count, Arguments, "Predicts a parallel run from the trace of a sequential one.\n",
                 Options, predict);
}
