#include "engine/Engine.h"

#include <algorithm>

namespace specc {
namespace {

constexpr size_t SmallestArena = 64 * KiB;
constexpr size_t LargestArena = 256 * MiB;
constexpr Seconds FirstCheck = 2e-3;
constexpr Seconds LongestBetweenChecks = 1;

} // namespace

void Engine::issue(Task New) {
  TaskRequest &Request = New.Request;
  New.ArenaWanted = ArenaSize;
  if (ArenaSize != 0)
    Request.Arena = Memory.lendArena(ArenaSize);
  Mischief.disturb(Request);
  Link.start(New.Slave, Request);
  Request.dropPayload();
  New.IssuedAt = Link.clock();
  TaskId Id = Request.Id;
  Tasks.emplace(Id, std::move(New));
}

void Engine::receive(const Message &Arrived) {
  auto Found = Tasks.find(decode<TaskId>(Arrived));
  if (Found == Tasks.end() || Found->second.Result)
    return;
  Task &Subject = Found->second;
  if (Arrived.Kind == MessageKind::Result) {
    Subject.Result = decode<TaskResult>(Arrived);
    Link.complete(Subject.Slave, Subject.Request, *Subject.Result);
    Subject.FinishedAt = Link.clock();
    return Source.onResult(Subject);
  }
  std::vector<Patch> Patches = decode<TaskPatches>(Arrived).Patches;
  if (Arrived.Kind == MessageKind::Forecast)
    return Source.onForecast(Subject, Patches);
  std::erase_if(Patches, [Arena = Subject.Request.Arena](const Patch &Read) {
    return Arena.overlaps({Read.Line, Read.Line + LineSize});
  });
  Source.onProgress(Subject, Patches);
}

void Engine::receiveAll() {
  while (std::optional<Message> Arrived = Link.receive())
    receive(*Arrived);
}

void Engine::await(TaskId Id, Seconds Limit) {
  Seconds Start = Link.clock();
  // A task on a wrong guess may never end. What it has read so far gives it away.
  for (Seconds CheckAt = Start + FirstCheck;;) {
    receiveAll();
    const Task *Subject = find(Id);
    Seconds Now = Link.clock();
    if (!Subject || Subject->Result || !Source.awaits(Id) || Now >= Limit)
      return;
    if (Now >= CheckAt) {
      Link.check(Subject->Slave, Id);
      CheckAt = Now + std::min(Now - Start, LongestBetweenChecks);
    }
    Link.wait(std::min(Limit, CheckAt) - Now);
  }
}

Verdict Engine::validate(TaskId Id, TaskId Head) {
  const Task &Subject = Tasks.at(Id);
  const TaskResult &Result = *Subject.Result;
  // Even a crash is real only if the reads before it hold.
  if (std::vector<Patch> Stale = Memory.staleReads(Result.Reads); !Stale.empty())
    return {Verdict::Stale, std::move(Stale)};
  const char *Obstacle = Memory.obstacleTo(Result, Head == 0 ? nullptr : &*Tasks.at(Head).Result);
  if (growArenaFor(Subject))
    return {Verdict::TryAgain};
  if (Result.How != Outcome::Done)
    return {Result.How == Outcome::Overflow     ? Verdict::TooLarge
            : Result.How == Outcome::NeedsInput ? Verdict::NeedsInput
                                                : Verdict::Refused,
            {},
            Result.Why};
  return Obstacle ? Verdict{Verdict::Refused, {}, Obstacle} : Verdict();
}

TaskResult Engine::commit(TaskId Id) {
  Task &Subject = Tasks.at(Id);
  Memory.commit(*Subject.Result, Subject.Request.Arena);
  end(Subject, true);
  return std::move(*Tasks.extract(Id).mapped().Result);
}

void Engine::squash(TaskId Id) {
  auto Found = Tasks.find(Id);
  if (Found == Tasks.end())
    return;
  Task &Subject = Found->second;
  if (!Subject.Result) {
    Link.cancel(Subject.Slave, Id);
    Subject.FinishedAt = Link.clock();
  }
  if (Subject.Request.Arena.size() != 0)
    Memory.takeBack(Subject.Request.Arena);
  end(Subject, false);
  Tasks.erase(Found);
}

void Engine::end(Task &Subject, bool Committed) {
  if (!Subject.Request.IsTail)
    Link.freeLogSlot(Subject.Request.LogSlot);
  Source.onEnd(Subject, Committed);
}

bool Engine::growArenaFor(const Task &Finished) {
  const TaskResult &Result = *Finished.Result;
  if (Result.How != Outcome::NeedsArena || Result.Detail >= LargestArena / 2 ||
      Finished.ArenaWanted >= LargestArena)
    return false;
  ArenaSize = std::clamp(std::max({ArenaSize, 4 * Finished.ArenaWanted, 2 * Result.Detail}),
                         SmallestArena, LargestArena);
  return true;
}

const Task *Engine::find(TaskId Id) const {
  auto Found = Tasks.find(Id);
  return Found == Tasks.end() ? nullptr : &Found->second;
}

} // namespace specc
