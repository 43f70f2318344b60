// A tail that reads what its head wrote starts by writing the same, since the head is committed
// only once the tail has succeeded.
#ifndef SPECC_RUNTIME_SLAVE_HANDOVER_H
#define SPECC_RUNTIME_SLAVE_HANDOVER_H

#include "engine/Protocol.h"
#include "slave/Tracker.h"

namespace specc {

class Handover {
public:
  void repeat(const TaskRequest &Tail, Tracker &Memory);
  /// Takes those bytes out of the tail's writes. The head may have freed them since.
  void leaveOut(std::vector<Patch> &Writes) const;

private:
  /// In address order.
  std::vector<Patch> Repeated;
};

} // namespace specc

#endif
