#include "Driver/Linker.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Program.h>

using namespace llvm;

namespace specc {

Error LinkCommand::expandResponseFiles() {
  BumpPtrAllocator Storage;
  auto Line = to_vector(pointersTo(Arguments));
  if (Error Problem =
          cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine).expandResponseFiles(Line))
    return Problem;
  Arguments = Words(Line.begin(), Line.end());
  return Error::success();
}

void LinkCommand::addBeforeSystemLibraries(const Words &Files) {
  auto Maths = find(reverse(Arguments), "-lm");
  Arguments.insert(Maths == Arguments.rend() ? Arguments.end() : Maths.base() - 1, Files.begin(),
                   Files.end());
}

Expected<std::string> LinkCommand::linkTo(const std::string &Path, const Words &Further,
                                          const ScratchFolder &Scratch) const {
  // The last of each option counts. The user's dependency file must not name scratch files.
  Words Outputs{"-o", Path, "--dependency-file=" + Scratch.path("link.d")};
  std::string Line;
  raw_string_ostream Stream(Line);
  for (const std::string &Word : concatenate(Arguments, Further, Outputs)) {
    sys::printArg(Stream, Word, true);
    Stream << '\n';
  }
  std::string ResponseFile = Scratch.path("link.rsp");
  if (Error Problem = writeFile(ResponseFile, Line))
    return Problem;
  return run(Linker, {"@" + ResponseFile}, Scratch);
}

Expected<std::string> LinkCommand::probe(const std::string &Path, const Words &Further,
                                         const ScratchFolder &Scratch) const {
  return linkTo(Path, concatenate(Further, Words{"-Map=" + Scratch.path("link.map")}), Scratch);
}

} // namespace specc
