#include "Report/Stacks.h"

#include "Explain/SourceFiles.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace specc::trace {
namespace {

/// Addresses mean nothing in another build.
bool isTracedBuild(const TracedProgram &Program) {
  uint64_t Id = 0;
  if (StringRef(Program.BuildId).getAsInteger(10, Id) ||
      !sys::fs::is_regular_file(Program.Executable))
    return false;
  auto Contents = MemoryBuffer::getFile(Program.Executable);
  return Contents &&
         (*Contents)->getBuffer().contains({reinterpret_cast<const char *>(&Id), sizeof Id});
}

/// If `Path` is the file that the compiler was given as `Name`: the folder that it was given in.
std::optional<StringRef> folderOf(StringRef Path, StringRef Name) {
  Path = sys::path::remove_leading_dotslash(Path);
  if (Path.consume_back(sys::path::remove_leading_dotslash(Name)) &&
      (Path.empty() || (Path.starts_with("/") && Path.ends_with("/"))))
    return Path;
  return std::nullopt;
}

class FrameResolver {
public:
  FrameResolver(const Trace &Run, std::vector<std::string> &Folders) : Run(Run), Folders(Folders) {
    for (const SourceBlock &Each : Run.Outline) {
      SourceLine Begin = SourceLine::parse(Each.Location);
      BlocksByFile[Begin.File].emplace_back(Begin.Line, &Each);
    }
  }

  /// With the calls that were inlined there.
  const SourceStack &resolve(uint64_t Address);

private:
  DIInliningInfo linesAt(uint64_t Address);

  const Trace &Run;
  std::vector<std::string> &Folders;
  symbolize::LLVMSymbolizer Symbolizer{{.UseSymbolTable = false}};
  std::map<std::string, std::vector<std::pair<uint64_t, const SourceBlock *>>> BlocksByFile;
  std::map<uint64_t, SourceStack> Known;
};

/// The optimizer leaves some instructions without a line. They go with those before them.
DIInliningInfo FrameResolver::linesAt(uint64_t Address) {
  constexpr uint64_t Reach = 128;
  for (uint64_t Back = 0; Back < std::min(Reach, Address); ++Back) {
    std::optional<DIInliningInfo> Found = expectedToOptional(Symbolizer.symbolizeInlinedCode(
        Run.Program.Executable, {Address - Back, object::SectionedAddress::UndefSection}));
    if (!Found || Found->getNumberOfFrames() == 0 ||
        Found->getFrame(0).FileName == DILineInfo::BadString)
      break;
    if (Found->getFrame(0).Line != 0)
      return *Found;
  }
  return {};
}

const SourceStack &FrameResolver::resolve(uint64_t Address) {
  auto [Entry, IsNew] = Known.try_emplace(Address);
  SourceStack &Made = Entry->second;
  DIInliningInfo Frames = IsNew ? linesAt(Address) : DIInliningInfo();
  for (unsigned Index = Frames.getNumberOfFrames(); Index-- != 0;) {
    const DILineInfo &Frame = Frames.getFrame(Index);
    std::string File = sys::path::remove_leading_dotslash(Frame.FileName).str();
    if (Frame.Line == 0 || File.starts_with("/usr/include/") || File.starts_with("/usr/lib/"))
      continue;
    for (const auto &[Name, Blocks] : BlocksByFile) {
      std::optional<StringRef> Folder = folderOf(Frame.FileName, Name);
      if (!Folder)
        continue;
      File = Name;
      if (!Folder->empty() && !is_contained(Folders, *Folder))
        Folders.push_back(Folder->str());
      for (auto [Line, Block] : Blocks)
        if (Line <= Frame.Line && Frame.Line <= Block->LastLine)
          Made.Blocks.push_back(Block);
    }
    // A task is a piece of the function that called its hook.
    if (!Frame.FunctionName.starts_with("specc_") && Frame.FunctionName != DILineInfo::BadString)
      Made.Function = Frame.FunctionName;
    Made.Location = File + ":" + std::to_string(Frame.Line);
  }
  return Made;
}

} // namespace

SourceStacks resolveStacks(const Trace &Run) {
  SourceStacks Made;
  if (Run.Program.Executable.empty())
    return {.Lack = "The trace has no samples of the master's stack"};
  if (!isTracedBuild(Run.Program))
    return {.Lack = "'" + Run.Program.Executable + "' is gone, or has been built anew"};
  FrameResolver Frames(Run, Made.Folders);
  bool AnyLine = Run.Stacks.empty();
  for (const StackSample &Each : Run.Stacks) {
    SourceStack &Whole = Made.Samples.emplace_back(Each.At, Each.Alone);
    for (uint64_t Address : reverse(Each.Frames)) {
      const SourceStack &Part = Frames.resolve(Address);
      for (const SourceBlock *Block : Part.Blocks)
        if (!is_contained(Whole.Blocks, Block))
          Whole.Blocks.push_back(Block);
      Whole.Function = Part.Function.empty() ? Whole.Function : Part.Function;
      Whole.Location = Part.Location.empty() ? Whole.Location : Part.Location;
    }
    AnyLine |= !Whole.Location.empty();
  }
  if (!AnyLine)
    return {.Lack = "'" + Run.Program.Executable + "' has no line tables"};
  return Made;
}

} // namespace specc::trace
