#include "Driver/Pair.h"

#include "Driver/Toolchain.h"

#include <specc/abi.h>

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

namespace specc {
namespace {

constexpr StringRef IdleSlave = "#!/bin/sh\n# The master was built sequentially.\n";

} // namespace

Expected<Pair> Pair::parallel(std::string Executable) {
  size_t Role = Executable.rfind(SPECC_ROLE_PREFIX "M");
  if (Role == std::string::npos)
    return createStringError("the linker dropped the runtime");
  std::string Slave = Executable;
  Slave[Role + StringRef(SPECC_ROLE_PREFIX).size()] = 'S';
  return Pair{std::move(Executable), std::move(Slave)};
}

Pair Pair::sequential(std::string Executable) { return {std::move(Executable), IdleSlave.str()}; }

Error Pair::write(const Options &Command) const {
  if (Error Problem = writeFile(Command.Slave, Slave, true))
    return Problem;
  Error Problem = writeFile(Command.Master, Master, true);
  if (Problem)
    std::ignore = sys::fs::remove(Command.Slave);
  return Problem;
}

bool isSlave(const Twine &Path) {
  if (!sys::fs::is_regular_file(Path))
    return false;
  std::string Contents = expectedToOptional(readFile(Path)).value_or("");
  return Contents == IdleSlave || (identify_magic(Contents) == file_magic::elf_executable &&
                                   StringRef(Contents).contains(SPECC_ROLE_PREFIX "S"));
}

Error nameSlave(Options &Command) {
  if (!Command.Slave.empty())
    return isSameFile(Command.Master, Command.Slave)
               ? createStringError("the master and the slave are both named '" + Command.Slave +
                                   "'")
               : Error::success();
  StringRef Stem = Command.Master;
  Stem.consume_back("_master");
  std::string Usual = (Stem + "_slave").str();
  Command.Slave = Usual;
  for (unsigned Number = 2; sys::fs::exists(Command.Slave) && !isSlave(Command.Slave); ++Number)
    Command.Slave = Usual + std::to_string(Number);
  if (Command.Slave != Usual)
    WithColor::warning(errs(), "specc")
        << "'" << Usual << "' exists and is not a slave, so the slave is '" << Command.Slave
        << "'\n";
  return Error::success();
}

} // namespace specc
