#include "Driver/Originals.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;

namespace specc {
namespace {

constexpr unsigned OriginalsFormat = 1;

} // namespace

// Numbers are in LEB128, and a text or a list follows its length.
std::string Originals::encode() const {
  std::string Bytes;
  raw_string_ostream Stream(Bytes);
  auto Number = [&](uint64_t Value) { encodeULEB128(Value, Stream); };
  auto Text = [&](StringRef Value) {
    Number(Value.size());
    Stream << Value;
  };
  Number(OriginalsFormat);
  Text(Prologue);
  Number(TokenCount);
  Number(Files.size());
  for (const OriginalFile &Each : Files)
    for_each(ArrayRef<StringRef>{Each.Name, Each.Path, Each.OwnName, Each.Text}, Text);
  Number(Places.size());
  for (auto [Token, Place] : Places)
    for_each(ArrayRef{Token, Place.Begin, Place.End - Place.Begin}, Number);
  return Bytes;
}

Originals Originals::decode(StringRef Bytes) {
  DataExtractor Reader(Bytes, true, sizeof(long));
  DataExtractor::Cursor At(0);
  auto Number = [&] { return unsigned(Reader.getULEB128(At)); };
  auto Text = [&] { return Reader.getBytes(At, Number()).str(); };
  Originals Found;
  bool IsSound = Number() == OriginalsFormat;
  Found.Prologue = Text();
  Found.TokenCount = Number();
  for (unsigned Left = Number(); Left != 0 && At; --Left) {
    Found.Files.push_back({Text(), Text(), Text(), Text()});
    IsSound &= !StringRef(Found.Files.back().Name).contains('/');
  }
  for (unsigned Left = Number(); Left != 0 && At; --Left) {
    Span &Place = Found.Places[Number()];
    Place.Begin = Number();
    Place.End = Place.Begin + Number();
    IsSound &= !Found.Files.empty() && Place.Begin <= Place.End &&
               Place.End <= Found.Files.front().Text.size();
  }
  return !errorToBool(At.takeError()) && IsSound ? Found : Originals();
}

} // namespace specc
