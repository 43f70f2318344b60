#include "engine/Engine.h"

#include <deque>
#include <gtest/gtest.h>

using namespace specc;

namespace {

/// One word of memory, and slaves whose answers the test writes.
struct Bench : testing::Test, TaskSource, SlaveLink, CommitTarget {
  void start(unsigned, TaskRequest &) override {}
  void cancel(unsigned, TaskId Id) override { Cancelled.push_back(Id); }
  void check(unsigned, TaskId Id) override {
    Inbox.push_back(encode(MessageKind::Progress, TaskPatches{Id, {valued(Word + 1)}}));
  }
  std::optional<Message> receive() override {
    if (Inbox.empty())
      return std::nullopt;
    Message Next = Inbox.front();
    Inbox.pop_front();
    return Next;
  }
  void wait(Seconds Limit) override { Clock += Limit; }
  Seconds clock() const override { return Clock; }

  void onProgress(const Task &Running, std::span<const Patch> Reads) override {
    if (!staleReads(Reads).empty())
      Tasks.squash(Running.Request.Id);
  }

  std::vector<Patch> staleReads(std::span<const Patch> Reads) override {
    return Reads.empty() || Reads[0].Bytes[0] == Word ? std::vector<Patch>()
                                                      : std::vector{Reads[0]};
  }
  void commit(const TaskResult &Result, Extent) override { Word = Result.Writes[0].Bytes[0]; }
  Extent lendArena(size_t Size) override {
    ++Lent;
    return {GiB, GiB + Size};
  }
  void takeBack(Extent) override { --Lent; }

  static Patch valued(int Value) { return Patch::of(64, &Value, 1); }
  void run(const TaskResult &Answer) {
    Tasks.issue({.Request = {.Id = Answer.Id}});
    Inbox.push_back(encode(MessageKind::Result, Answer));
    Tasks.receiveAll();
  }

  char Word = 1;
  int Lent = 0;
  Seconds Clock = 0;
  std::deque<Message> Inbox;
  std::vector<TaskId> Cancelled;
  Chaos Calm{std::nullopt};
  size_t ArenaSize = 0;
  Engine Tasks{*this, *this, *this, Calm, ArenaSize};
};

TEST_F(Bench, ACommitMakesALaterReadStale) {
  run({.Id = 1, .Reads = {valued(1)}, .Writes = {valued(2)}});
  run({.Id = 2, .Reads = {valued(1)}, .Writes = {valued(3)}});
  ASSERT_EQ(Tasks.validate(1).Is, Verdict::Valid);
  Tasks.commit(1);
  EXPECT_EQ(Tasks.validate(2).Is, Verdict::Stale);
  Tasks.squash(2);
  EXPECT_EQ(Word, 2);
  EXPECT_TRUE(Cancelled.empty());
}

TEST_F(Bench, ACrashIsRealOnlyIfItsReadsHold) {
  run({.Id = 1, .How = Outcome::Ended, .Reads = {valued(5)}});
  run({.Id = 2, .How = Outcome::Ended, .Reads = {valued(1)}});
  EXPECT_EQ(Tasks.validate(1).Is, Verdict::Stale);
  EXPECT_EQ(Tasks.validate(2).Is, Verdict::Refused);
}

TEST_F(Bench, ArenasGrowUpToALimitAndAreAllReturned) {
  TaskId Id = 0;
  for (Verdict::Kind Last = Verdict::TryAgain; Last == Verdict::TryAgain && Id < 20;) {
    run({.Id = ++Id, .How = Outcome::NeedsArena});
    Last = Tasks.validate(Id).Is;
    Tasks.squash(Id);
  }
  EXPECT_EQ(Id, 8U);
  EXPECT_EQ(ArenaSize, 256 * MiB);
  EXPECT_EQ(Lent, 0);
}

TEST_F(Bench, AnEndlessTaskOnAWrongGuessIsCancelled) {
  Tasks.issue({.Request = {.Id = 7}});
  Tasks.await(7, 100);
  EXPECT_EQ(Cancelled, std::vector<TaskId>{7});
  EXPECT_LT(Clock, 0.01);
  Inbox.push_back(encode(MessageKind::Result, TaskResult{.Id = 7}));
  Tasks.receiveAll();
  EXPECT_EQ(Tasks.find(7), nullptr);
}

} // namespace
