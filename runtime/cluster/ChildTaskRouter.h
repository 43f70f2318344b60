// Places the children of sub-masters on slaves that would otherwise be idle, and
// passes messages between the two. Any task of the master's own turns a child out.
#ifndef SPECC_RUNTIME_CLUSTER_CHILDTASKROUTER_H
#define SPECC_RUNTIME_CLUSTER_CHILDTASKROUTER_H

#include "engine/Protocol.h"
#include "support/Message.h"

#include <map>

namespace specc {

class Cluster;

class ChildTaskRouter {
public:
  ChildTaskRouter(Cluster &Slaves, Scheduler &Schedule) : Slaves(Slaves), Schedule(Schedule) {}

  void noteStart(unsigned Slave, const TaskRequest &Request);
  void noteEnd(TaskId Attempt);
  void noteLoss(unsigned Slave);
  bool isIdle(unsigned Slave) const;
  /// False if the message is for the master itself.
  bool handle(const Message &Arrived);
  /// Tells that many sub-masters of the idle slaves. `Reserved` stay idle, for the master's core.
  void advertise(unsigned Submasters, unsigned Reserved);

private:
  struct Holding {
    unsigned Slave = 0;
    bool Delegates = false;
    /// What it was last told.
    unsigned Idle = 0;
    /// For a child: its parent, and the parent's number for it.
    TaskId Parent = 0;
    TaskId Ticket = 0;
  };

  std::vector<unsigned> idleSlaves() const;
  void place(unsigned From, TaskOffer Offer);
  TaskId childOf(unsigned Slave, TaskId Ticket) const;
  void turnOut(TaskId Child);

  Cluster &Slaves;
  Scheduler &Schedule;
  /// All tasks that are with slaves.
  std::map<TaskId, Holding> Held;
  unsigned KeptIdle = 0;
};

} // namespace specc

#endif
