#include "platform/Image.h"

#include "platform/Imports.h"
#include "platform/Mappings.h"
#include "platform/OwnHeap.h"
#include "platform/System.h"

#include <dlfcn.h>
#include <span>
#include <string_view>

// Defined by own.ld.
extern "C" char specc_own_code_begin[], specc_own_code_end[], specc_own_data_begin[],
    specc_own_data_end[];

namespace specc {
namespace {

void addExecutable(Image &Made, const dl_phdr_info &File) {
  Segments Own(File);
  Made.Constants = Own.Constants;
  Made.Variables = Own.Variables;
  Made.Variables.remove({addressOf(specc_own_data_begin), addressOf(specc_own_data_end)});
  Made.Translatable = Own.Code;
  Made.Translatable.remove({addressOf(specc_own_code_begin), addressOf(specc_own_code_end)});
  for (const ElfW(Phdr) & Segment : std::span(File.dlpi_phdr, File.dlpi_phnum))
    if (Address Begin = addressOf(File.dlpi_tls_data);
        Segment.p_type == PT_TLS && Segment.p_align >= PageSize && Begin != 0)
      Made.ThreadLocals = {Begin, alignDown(Begin + Segment.p_memsz, PageSize)};
  forEachBinding(File, [&](const Binding &Each) {
    if (Each.Kind != R_X86_64_64 && Made.Variables.overlaps(Each.Place))
      Made.Bound.add(Each.Place);
  });
}

void addLibrary(Image &Made, const dl_phdr_info &File, bool Preloads) {
  Segments Own(File);
  for (Extent Each : Own.Constants)
    Made.LibraryConstants.add(Each);
  if (isCLibrary(File)) {
    for (Extent Each : Own.Code)
      Made.CLibrary.add(Each);
    return;
  }
  // A preloaded library, like an allocator, may replace functions that a slave calls outside of
  // tasks, and the slave then needs its variables for itself.
  if (Preloads || !Made.UsesGlibcMalloc)
    return;
  for (Extent Each : Own.Code)
    Made.Translatable.add(Each);
  for (Extent Each : Own.Variables)
    Made.Foreign.remove(Each);
}

Image findImage() {
  Image Made;
  Made.UsesGlibcMalloc = dlsym(RTLD_NEXT, "malloc") == dlsym(RTLD_NEXT, "__libc_malloc");
  for (const Mapping &Each : readMappings())
    if (!Each.Range.contains(addressOf(__builtin_frame_address(0))) &&
        !Each.Range.overlaps(layout::Reserved))
      Made.Foreign.add(Each.Range);
  // The C library has yet to set `environ`.
  bool Preloads =
      ('\0' + readFile("/proc/self/environ")).find(std::string_view("\0LD_PRELOAD=", 12)) !=
          std::string::npos ||
      !readFile("/etc/ld.so.preload").empty();
  forEachFile([&](const dl_phdr_info &File) {
    *File.dlpi_name == '\0' ? addExecutable(Made, File) : addLibrary(Made, File, Preloads);
    forEachBinding(File, [&](const Binding &Each) {
      std::string_view Name = Each.Name;
      Made.EditsStreams |= Name == "__overflow" || Name == "__uflow";
      Made.OpensMemoryStreams |= Name == "open_memstream" || Name == "open_wmemstream";
    });
    return true;
  });
  for (Extent Each : Made.Variables)
    Made.Foreign.remove(Each);
  Made.Foreign.remove(Made.ThreadLocals);
  return Made;
}

} // namespace

bool isRuntimeCode(Address Where) {
  return Where >= addressOf(specc_own_code_begin) && Where < addressOf(specc_own_code_end);
}

bool Image::isProgramCode(Address Where) const {
  if (layout::Translations.contains(Where))
    return true;
  return Constants.contains(Where) && !isRuntimeCode(Where) && !isInLinkageStub(pointerTo(Where));
}

const Image &image() {
  static const Image Found = findImage();
  return Found;
}

bool divertMalloc() {
  bool Done = true;
  forEachFile([&](const dl_phdr_info &File) {
    if (!std::string_view(File.dlpi_name).ends_with("/libc.so.6"))
      return true;
    Segments Own(File);
    forEachBinding(File, [&](const Binding &Each) {
      if (Address Diverted = ownAllocatorFunction(Each.Name); Diverted != 0)
        Done &= Import{.Slot = Each.Place.Begin,
                       .IsProtected = Own.Constants.contains(Each.Place.Begin)}
                    .bindTo(Diverted);
    });
    return false;
  });
  return Done;
}

} // namespace specc
