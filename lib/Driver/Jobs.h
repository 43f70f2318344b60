// What Clang would do for a command line, as its own driver library plans and runs it. So inputs,
// side outputs, diagnostics and exit statuses are Clang's, and specc works on what the jobs leave.
#ifndef SPECC_DRIVER_JOBS_H
#define SPECC_DRIVER_JOBS_H

#include "Driver/Linker.h"

#include <llvm/ADT/SmallVector.h>

#include <memory>
#include <optional>

namespace clang {
class DiagnosticsEngine;
} // namespace clang

namespace clang::driver {
class Command;
class Compilation;
class Driver;
} // namespace clang::driver

namespace specc {

/// A C file on its way to an object.
struct SourceJob {
  std::string Source;
  std::string Object;
  /// From the one that reads the source to the one that writes the object.
  std::vector<clang::driver::Command *> Steps;
};

class Jobs {
public:
  /// Unless `Quiet`, it prints the driver's diagnostics, and answers options like `--version`.
  explicit Jobs(const Words &Given, bool Quiet = false);
  /// Removes the temporary objects.
  ~Jobs();

  std::vector<SourceJob> sources() const;
  /// Only if the jobs link a program.
  const std::optional<LinkCommand> &link() const { return Link; }
  /// Whether objects go on to a shared library or a combined object.
  bool linksOtherwise() const { return LinksOtherwise; }
  bool hasErrors() const;
  /// As with `-###`.
  bool onlyPrints() const;

  /// The options that still matter once a file is preprocessed.
  Words codeFlags() const;
  /// An option that rules out the runtime, or a second compilation of the source.
  std::optional<std::string> incompatibleOption() const;

  /// A source is read twice, so one that comes from stdin or a pipe is copied first.
  llvm::Error keepPipedSources(const ScratchFolder &Scratch);
  llvm::Error run();
  bool succeeded(const SourceJob &Source) const;

private:
  void findLink();

  Words Arguments;
  std::unique_ptr<clang::DiagnosticsEngine> Diagnostics;
  std::unique_ptr<clang::driver::Driver> Planner;
  std::unique_ptr<clang::driver::Compilation> Plan;
  std::optional<LinkCommand> Link;
  bool LinksOtherwise = false;
  llvm::SmallVector<std::pair<int, const clang::driver::Command *>> Failures;
};

} // namespace specc

#endif
