#include "cluster/Directory.h"

#include <algorithm>

namespace specc {

void Directory::Entry::add(uint32_t Holder) {
  constexpr size_t MostHolders = 32;
  std::erase(Holders, Holder);
  Holders.push_back(Holder);
  if (Holders.size() > MostHolders)
    Holders.erase(Holders.begin());
}

Directory::Entry &Directory::refresh(Extent Range, char *Target) {
  Read(Range, Target);
  BlockVersion Present{Range, digestOf({Target, Range.size()})};
  Entry &Known = Entries[Range.Begin];
  if (Known.Block != Present)
    Known = {Present};
  return Known;
}

Bytes Directory::answer(uint32_t Slave, const PageRequest &Request) {
  if (!Request.Silent.empty())
    for (auto &[Where, Each] : Entries)
      for (uint32_t Lender : Request.Silent)
        std::erase(Each.Holders, Lender);

  std::vector<BlockVersion> ToRead;
  std::vector<BlockVersion> ToRefer;
  for (const BlockVersion &Held : Request.Blocks) {
    auto Found = Entries.find(Held.Range.Begin);
    if (Found == Entries.end() || Found->second.Block.Range != Held.Range) {
      ToRead.push_back(Held);
    } else if (Entry &Known = Found->second; Known.Block == Held) {
      Known.add(Slave);
    } else {
      std::erase(Known.Holders, Slave);
      (Known.Holders.empty() ? ToRead : ToRefer).push_back(Held);
    }
  }
  if (Request.Direct || ToRefer.size() * FetchBlock < LeastReferred) {
    ToRead.insert(ToRead.end(), ToRefer.begin(), ToRefer.end());
    ToRefer.clear();
  }

  PageReply Reply{Request.Number};
  for (const BlockVersion &Held : ToRefer) {
    Entry &Known = Entries[Held.Range.Begin];
    uint32_t Lender = Known.Holders.front();
    Reply.Referred.push_back({Known.Block, Lender});
    Known.add(Lender);
    Known.add(Slave);
  }
  Bytes Data;
  Encoder{Data}(Reply);
  Data.reserve(Data.size() + ToRead.size() * (sizeof(Extent) + FetchBlock));
  std::array<char, FetchBlock> Present{};
  for (const BlockVersion &Held : ToRead) {
    Entry &Known = refresh(Held.Range, Present.data());
    Known.add(Slave);
    if (Known.Block != Held)
      appendBlock(Data, Held.Range, Present.data());
  }
  return Data;
}

void Directory::forget(std::span<const Address> Blocks) {
  for (Address Block : Blocks)
    Entries.erase(Entries.lower_bound(Block), Entries.lower_bound(Block + FetchBlock));
}

} // namespace specc
