#include "telemetry/CallTree.h"

#include "telemetry/Json.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace specc {
namespace {

/// A shorter entry counts as its parent's own time.
constexpr Seconds ShortestEntry = 50e-6;
constexpr size_t MostChunks = 2048;
constexpr size_t MostNodes = 5000;

void append(std::vector<Chunk> &Chunks, Chunk Added, Seconds Grain) {
  if (!Chunks.empty() && Chunks.back().Time < Grain)
    Chunks.back() = {Chunks.back().Count + Added.Count, Chunks.back().Time + Added.Time};
  else
    Chunks.push_back(Added);
}

void coarsen(std::vector<Chunk> &Chunks, Seconds Grain) {
  for (Chunk Each : std::exchange(Chunks, {}))
    append(Chunks, Each, Grain);
}

} // namespace

std::string chunksAsJson(const std::vector<Chunk> &Chunks) {
  JsonList All;
  for (auto [Count, Time] : Chunks)
    All.add(JsonList().add(Count, Time).array());
  return All.array();
}

size_t CallTree::enter(unsigned Block, int Stage, uint64_t Weight) {
  Open.push_back({.What = {Block, Stage}, .Entries = Weight, .Start = now()});
  return Open.size() - 1;
}

void CallTree::note(size_t Level, Chunk Ran) {
  leave(Level + 1);
  Node &Entry = Open.back();
  append(Entry.Chunks, Ran, Entry.Grain);
  if (Entry.Chunks.size() > MostChunks)
    coarsen(Entry.Chunks, Entry.Grain = 2 * (now() - Entry.Start) / MostChunks);
}

void CallTree::leave(size_t Level) {
  while (Open.size() > Level) {
    Node Entry = std::move(Open.back());
    Open.pop_back();
    Entry.Total = now() - Entry.Start;
    Entry.What.Magnitude = std::ilogb(Entry.Total);
    if (Entry.Total < ShortestEntry)
      continue;
    if (Entry.Entries != 1)
      multiply(Entry, std::exchange(Entry.Entries, 1));
    merge(Open.back(), std::move(Entry));
  }
}

void CallTree::multiply(Node &Subject, uint64_t Weight) {
  Subject.Entries *= Weight;
  Subject.Total *= double(Weight);
  for (Node &Each : Subject.Children)
    multiply(Each, Weight);
}

void CallTree::merge(Node &Parent, Node Child) {
  auto Same = std::ranges::find(Parent.Children, Child.What, &Node::What);
  if (Same == Parent.Children.end()) {
    if (Parent.Size > MostNodes) {
      Child.Children.clear();
      Child.Size = 1;
    }
    Parent.Size += Child.Size;
    Parent.Children.push_back(std::move(Child));
    return;
  }
  Same->Entries += Child.Entries;
  Same->Total += Child.Total;
  Parent.Size -= Same->Size;
  for (Node &Each : Child.Children)
    merge(*Same, std::move(Each));
  Parent.Size += Same->Size;
}

std::string CallTree::asJson(Node &Subject) const {
  constexpr size_t FewChunks = 64;
  // Detail in proportion to the node's part of the run. A sequence has fewer stages than that.
  if (Subject.Chunks.size() > FewChunks)
    coarsen(Subject.Chunks, Open[0].Total / double(Subject.Entries) / (2 * MostChunks));
  JsonList Children;
  for (Node &Each : Subject.Children)
    Children.add("\n" + asJson(Each));
  return JsonList()
      .set("block", Subject.What.Block)
      .set("stage", Subject.What.Stage)
      .set("entries", Subject.Entries)
      .set("start", Subject.Start - Open[0].Start)
      .set("seconds", Subject.Total)
      .set("chunks", chunksAsJson(Subject.Chunks))
      .set("children", Children.array())
      .object();
}

std::string CallTree::asJson() {
  leave(1);
  Open[0].Total = now() - Open[0].Start;
  return asJson(Open[0]);
}

} // namespace specc
