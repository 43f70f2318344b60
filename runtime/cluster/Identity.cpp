#include "engine/Protocol.h"

#include "platform/Process.h"

#include <bit>
#include <cmath>

namespace specc {
namespace {

/// glibc's results differ in the last bit between versions, and between
/// processors with and without fused multiply-add. A sample cannot prove two
/// libraries equal, but this many points tell those cases apart.
uint64_t mathFingerprint() {
  constexpr int Samples = 2000;
  using Function = double (*)(double);
  const Function Functions[] = {std::sin,   std::cos,  std::tan,  std::exp, std::log,
                                std::log10, std::atan, std::cbrt, std::erf, std::tanh};
  FloatModes Before = FloatModes::current();
  FloatModes::standard().install();
  uint64_t Hash = 0;
  auto Mix = [&](double Value) {
    Hash = (std::rotl(Hash, 5) ^ std::bit_cast<uint64_t>(Value)) * 0x9e3779b97f4a7c15;
  };
  for (int Index = 1; Index <= Samples; ++Index) {
    double Point = Index * 0.003141;
    for (Function Sampled : Functions)
      Mix(Sampled(Point));
    Mix(std::pow(Point, 1.7));
    Mix(std::hypot(Point, 2.3));
  }
  Before.install();
  return Hash;
}

} // namespace

SlaveIdentity SlaveIdentity::ofThisProcess() {
  SlaveIdentity Identity{specc_program_v1.build_id, mathFingerprint(), {}};
  copyHostName(Identity.Host);
  return Identity;
}

} // namespace specc
