#include "Driver/Jobs.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Driver/Options.h>
#include <clang/Driver/ToolChain.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

#include <cstdio>

using namespace llvm;
using namespace clang::driver::options;

namespace specc {

namespace driver = clang::driver;

namespace {

template <typename... Ids> bool isAnyOf(const opt::Arg &Given, Ids... Wanted) {
  return (Given.getOption().matches(Wanted) || ...);
}

std::unique_ptr<clang::DiagnosticsEngine> makeDiagnostics(ArrayRef<const char *> Line, bool Quiet) {
  clang::DiagnosticOptions *Settings = clang::CreateAndPopulateDiagOpts(Line).release();
  auto *Printer = new clang::TextDiagnosticPrinter(Quiet ? nulls() : errs(), Settings);
  Printer->setPrefix("specc");
  auto Engine =
      std::make_unique<clang::DiagnosticsEngine>(new clang::DiagnosticIDs, Settings, Printer);
  clang::ProcessWarningOptions(*Engine, *Settings, false);
  return Engine;
}

bool makesProgram(ArrayRef<const char *> LinkerWords) {
  return none_of(LinkerWords, [](StringRef Word) {
    return Word.starts_with("-") &&
           is_contained({"shared", "Bshareable", "r", "i", "relocatable"}, Word.ltrim('-'));
  });
}

} // namespace

Jobs::Jobs(const Words &Given, bool Quiet) : Arguments(concatenate({ClangPath}, Given)) {
  std::vector<const char *> Line = pointersTo(Arguments);
  InitializeAllTargetInfos(); // For -print-targets.
  Diagnostics = makeDiagnostics(Line, Quiet);
  Planner =
      std::make_unique<driver::Driver>(ClangPath, sys::getDefaultTargetTriple(), *Diagnostics);
  Plan.reset(Planner->BuildCompilation(Line));
  for (const char *Temporary : Plan->getTempFiles())
    sys::RemoveFileOnSignal(Temporary);
  findLink();
}

Jobs::~Jobs() = default;

/// Every program gets the maths library, since the runtime brings it, and a configure probe's
/// answer must hold for a sequential link too.
void Jobs::findLink() {
  for (driver::Command &Job : Plan->getJobs()) {
    if (!isa<driver::LinkJobAction, driver::StaticLibJobAction>(Job.getSource()))
      continue;
    opt::ArgStringList Line = Job.getArguments();
    LinksOtherwise = !isa<driver::LinkJobAction>(Job.getSource()) || !makesProgram(Line);
    if (LinksOtherwise)
      continue;
    if (auto Libc = find(reverse(Line), StringRef("-lc")); Libc != Line.rend())
      Line.insert(Libc.base() - 1, "-lm");
    Job.replaceArguments(Line);
    const auto &Folders = Plan->getDefaultToolChain().getFilePaths();
    Link = {.Linker = Job.getExecutable(),
            .Arguments = {Line.begin(), Line.end()},
            .Output = Job.getOutputFilenames().front(),
            .SystemFolders = {Folders.begin(), Folders.end()}};
  }
}

std::vector<SourceJob> Jobs::sources() const {
  // With -save-temps or another assembler, a source takes several jobs. Files tie them together.
  MapVector<StringRef, SourceJob> ByOutput;
  for (driver::Command &Job : Plan->getJobs()) {
    if (Job.getInputInfos().size() != 1 || Job.getOutputFilenames().empty() ||
        isa<driver::LinkJobAction, driver::StaticLibJobAction>(Job.getSource()))
      continue;
    const driver::InputInfo &Input = Job.getInputInfos().front();
    SourceJob Found = ByOutput.lookup(Input.getFilename());
    if (Found.Steps.empty()) {
      if (Input.getType() != driver::types::TY_C && Input.getType() != driver::types::TY_PP_C)
        continue;
      Found.Source = Input.getFilename();
    }
    Found.Steps.push_back(&Job);
    StringRef Output = Job.getOutputFilenames().front();
    if (Job.getSource().getType() == driver::types::TY_Object)
      Found.Object = Output;
    ByOutput[Output] = std::move(Found);
  }
  std::vector<SourceJob> Sources;
  copy_if(make_second_range(ByOutput), std::back_inserter(Sources),
          [](const SourceJob &Each) { return !Each.Object.empty(); });
  return Sources;
}

bool Jobs::hasErrors() const { return Plan->containsError() || Diagnostics->hasErrorOccurred(); }

bool Jobs::onlyPrints() const {
  return Plan->getArgs().hasArg(OPT__HASH_HASH_HASH, OPT_fdriver_only);
}

Words Jobs::codeFlags() const {
  const opt::InputArgList &Given = Plan->getInputArgs();
  opt::ArgStringList Kept;
  for (const opt::Arg *Each : Given) {
    // The files that these name may be gone at the link step, or are not to be written again.
    bool NamesFile = isAnyOf(*Each, OPT_o, OPT_config, OPT_save_temps_EQ, OPT_gsplit_dwarf,
                             OPT_gsplit_dwarf_EQ, OPT_gen_cdb_fragment_path, OPT_working_directory,
                             OPT_working_directory_EQ, OPT_fprofile_use_EQ, OPT_fprofile_instr_use,
                             OPT_fprofile_instr_use_EQ, OPT_fprofile_sample_use_EQ);
    bool IsOfAnotherPhase =
        Each->getOption().hasFlag(LinkerInput) ||
        isAnyOf(*Each, OPT_INPUT, OPT__DASH_DASH, OPT_UNKNOWN, OPT_x, OPT_v, OPT_Action_Group,
                OPT_Preprocessor_Group, OPT_Diag_Group, OPT_Link_Group, OPT_fuse_ld_EQ, OPT_fno_plt,
                OPT_start_no_unused_arguments, OPT_end_no_unused_arguments);
    if (!NamesFile && !IsOfAnotherPhase)
      (Each->getAlias() ? Each->getAlias() : Each)->render(Given, Kept);
  }
  return {Kept.begin(), Kept.end()};
}

std::optional<std::string> Jobs::incompatibleOption() const {
  const opt::ArgList &Given = Plan->getArgs();
  const Triple &Target = Plan->getDefaultToolChain().getTriple();
  if (Target.getArch() != Triple::x86_64 || !Target.isOSLinux() ||
      Target.getEnvironment() != Triple::GNU)
    return "the target " + Target.str();
  if (Planner->isUsingLTO())
    return "-flto";
  if (driver::ToolChain::needsProfileRT(Given) ||
      driver::ToolChain::needsGCovInstrumentation(Given))
    return "profiling";
  if (Given.hasFlag(OPT_fopenmp, OPT_fopenmp_EQ, OPT_fno_openmp, false))
    return "-fopenmp";
  const opt::Arg *Other = Given.getLastArgNoClaim(
      OPT_fsanitize_EQ, OPT_fsanitize_coverage, OPT_fmemory_profile, OPT_fxray_instrument, OPT_pg,
      OPT_finstrument_functions, OPT_finstrument_functions_after_inlining, OPT_fsplit_stack,
      OPT_fplugin_EQ, OPT_fpass_plugin_EQ, OPT_fmodules);
  if (!Other && Link)
    Other = Given.getLastArgNoClaim(OPT_static, OPT_static_pie, OPT_nostdlib, OPT_nostartfiles);
  return Other ? std::optional(Other->getAsString(Given)) : std::nullopt;
}

Error Jobs::keepPipedSources(const ScratchFolder &Scratch) {
  for (const auto &[Number, Each] : enumerate(sources())) {
    if (Each.Source != "-" && sys::fs::is_regular_file(Each.Source))
      continue;
    ErrorOr<std::unique_ptr<MemoryBuffer>> Text = MemoryBuffer::getFileOrSTDIN(Each.Source);
    if (!Text)
      return createFileError(Each.Source, Text.getError());
    std::string Copy = Scratch.path("piped" + Twine(Number));
    if (Error Problem = writeFile(Copy, (*Text)->getBuffer()))
      return Problem;
    if (Each.Source == "-") {
      if (!std::freopen(Copy.c_str(), "r", stdin))
        return createFileError(Copy, errnoAsErrorCode());
      continue;
    }
    opt::ArgStringList Line = Each.Steps.front()->getArguments();
    Line.append({"-remap-file", Plan->getArgs().MakeArgString(Each.Source + ";" + Copy)});
    Each.Steps.front()->replaceArguments(Line);
  }
  return Error::success();
}

Error Jobs::run() {
  outs().flush();
  int Status = Plan->containsError() ? 1 : Planner->ExecuteCompilation(*Plan, Failures);
  if (!Failures.empty()) // It is negative after a signal.
    Status = std::max(Failures.front().first, 1);
  return Status == 0 ? Error::success() : make_error<AlreadyReported>(Status);
}

bool Jobs::succeeded(const SourceJob &Source) const {
  return none_of(Failures,
                 [&](const auto &Failure) { return is_contained(Source.Steps, Failure.second); });
}

} // namespace specc
