#include "Analysis/Formats.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace specc {
namespace {

/// A format that is not a constant may hold any letter.
bool mayConvert(const CallBase &Call, const LibraryFunction &Callee, Role Format,
                StringRef Letters) {
  size_t Position = Callee.Roles.find(char(Format));
  if (Position >= Call.arg_size())
    return false;
  StringRef Text;
  if (!getConstantStringInfo(Call.getArgOperand(Position), Text))
    return true;
  while (!(Text = Text.split('%').second.ltrim("0123456789#-+ '.*$IhlLqjztZ")).empty()) {
    if (Letters.contains(Text.front()))
      return true;
    Text = Text.drop_front();
  }
  return false;
}

} // namespace

bool mayPrintCount(const CallBase &Call, const LibraryFunction &Callee) {
  return mayConvert(Call, Callee, Role::PrintFormat, "n");
}

bool mayPrintAddress(const CallBase &Call, const LibraryFunction &Callee) {
  return mayConvert(Call, Callee, Role::PrintFormat, "p");
}

bool mayScanAddress(const CallBase &Call, const LibraryFunction &Callee) {
  return mayConvert(Call, Callee, Role::ScanFormat, "p");
}

bool mayScanIntoNewBlock(const CallBase &Call, const LibraryFunction &Callee) {
  return mayConvert(Call, Callee, Role::ScanFormat, "ma");
}

} // namespace specc
