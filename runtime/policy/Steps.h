// Predicts the variables that a loop moves by a constant step.
#ifndef SPECC_RUNTIME_POLICY_STEPS_H
#define SPECC_RUNTIME_POLICY_STEPS_H

#include "memory/Patch.h"
#include "specc/abi.h"

#include <span>
#include <vector>

namespace specc {

/// Their values `Distance` iterations on from the frame's.
inline std::vector<Patch> steppedInputs(const specc_block &Loop, const char *Frame,
                                        uint64_t Distance) {
  std::vector<Patch> Inputs;
  for (const specc_carried &Variable : std::span(Loop.carried, Loop.carried_count)) {
    if (Variable.step == 0)
      continue;
    uint64_t Value = 0;
    std::memcpy(&Value, Frame + Variable.offset, Variable.size);
    Value += Distance * Variable.step;
    Inputs.push_back(Patch::of(addressOf(Frame + Variable.offset), &Value, Variable.size));
  }
  return Inputs;
}

} // namespace specc

#endif
