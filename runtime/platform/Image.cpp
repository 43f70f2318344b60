#include "platform/Image.h"

#include "platform/Mappings.h"
#include "platform/OwnHeap.h"
#include "platform/System.h"

#include <dlfcn.h>
#include <link.h>
#include <span>
#include <string_view>
#include <sys/mman.h>

// Defined by own.ld.
extern "C" char specc_own_code_begin[], specc_own_code_end[], specc_own_data_begin[],
    specc_own_data_end[];

namespace specc {
namespace {

Extent pagesOf(Address Begin, size_t Size) {
  return {alignDown(Begin, PageSize), alignUp(Begin + Size, PageSize)};
}

/// The executable comes first. `Visit` returns false to stop.
template <typename Visitor> void forEachFile(Visitor Visit) {
  dl_iterate_phdr([](dl_phdr_info *File, size_t,
                     void *Given) { return (*static_cast<Visitor *>(Given))(*File) ? 0 : 1; },
                  &Visit);
}

/// Visits the places that the loader has bound to a symbol, with the symbol's name.
template <typename Visitor> void forEachBinding(const dl_phdr_info &File, Visitor Visit) {
  std::array<Address, DT_NUM> Tags{};
  for (const ElfW(Phdr) & Segment : std::span(File.dlpi_phdr, File.dlpi_phnum))
    if (Segment.p_type == PT_DYNAMIC)
      for (auto *Entry = pointerTo<ElfW(Dyn)>(File.dlpi_addr + Segment.p_vaddr);
           Entry->d_tag != DT_NULL; ++Entry)
        if (Entry->d_tag < DT_NUM)
          Tags[Entry->d_tag] = Entry->d_un.d_val;
  // glibc has added the file's base to these addresses.
  for (auto [Table, Size] : {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)})
    for (const ElfW(Rela) & Each :
         std::span(pointerTo<ElfW(Rela)>(Tags[Table]), Tags[Size] / sizeof(ElfW(Rela)))) {
      const ElfW(Sym) &Symbol = pointerTo<ElfW(Sym)>(Tags[DT_SYMTAB])[ELF64_R_SYM(Each.r_info)];
      Address Place = File.dlpi_addr + Each.r_offset;
      unsigned Kind = ELF64_R_TYPE(Each.r_info);
      if (Kind == R_X86_64_COPY || Kind == R_X86_64_GLOB_DAT || Kind == R_X86_64_JUMP_SLOT)
        Visit(Extent{Place, Place + (Kind == R_X86_64_COPY ? Symbol.st_size : sizeof(Address))},
              pointerTo(Tags[DT_STRTAB] + Symbol.st_name));
    }
}

void addSegments(const dl_phdr_info &File, ExtentSet &Constants, ExtentSet &Variables) {
  for (const ElfW(Phdr) & Segment : std::span(File.dlpi_phdr, File.dlpi_phnum))
    if (Address Begin = File.dlpi_addr + Segment.p_vaddr; Segment.p_type == PT_LOAD)
      ((Segment.p_flags & PF_W) != 0 ? Variables : Constants).add(pagesOf(Begin, Segment.p_memsz));
    else if (Segment.p_type == PT_GNU_RELRO)
      Constants.add({alignDown(Begin, PageSize), alignDown(Begin + Segment.p_memsz, PageSize)});
  for (Extent Each : Constants)
    Variables.remove(Each);
}

void addExecutable(Image &Made, const dl_phdr_info &File) {
  addSegments(File, Made.Constants, Made.Variables);
  for (const ElfW(Phdr) & Segment : std::span(File.dlpi_phdr, File.dlpi_phnum))
    if (Address Begin = addressOf(File.dlpi_tls_data);
        Segment.p_type == PT_TLS && Segment.p_align >= PageSize && Begin != 0)
      Made.ThreadLocals = {Begin, alignDown(Begin + Segment.p_memsz, PageSize)};
  Made.Variables.remove({addressOf(specc_own_data_begin), addressOf(specc_own_data_end)});
  forEachBinding(File, [&](Extent Place, const char *) {
    if (Made.Variables.overlaps(Place))
      Made.Bound.add(Place);
  });
}

Image findImage() {
  Image Made;
  forEachFile([&](const dl_phdr_info &File) {
    addExecutable(Made, File);
    return false;
  });
  forEachFile([&](const dl_phdr_info &File) {
    if (ExtentSet Variables; *File.dlpi_name != '\0')
      addSegments(File, Made.LibraryConstants, Variables);
    forEachBinding(File, [&](Extent, std::string_view Name) {
      Made.OpensMemoryStreams |= Name == "open_memstream" || Name == "open_wmemstream";
    });
    return true;
  });
  for (const Mapping &Each : readMappings())
    if (!Each.Range.contains(addressOf(__builtin_frame_address(0))) &&
        !Each.Range.overlaps(layout::Reserved))
      Made.Foreign.add(Each.Range);
  for (Extent Each : Made.Variables)
    Made.Foreign.remove(Each);
  Made.Foreign.remove(Made.ThreadLocals);
  Made.UsesGlibcMalloc = dlsym(RTLD_NEXT, "malloc") == dlsym(RTLD_NEXT, "__libc_malloc");
  return Made;
}

} // namespace

bool Image::isProgramCode(Address Where) const {
  return Constants.contains(Where) &&
         !Extent{addressOf(specc_own_code_begin), addressOf(specc_own_code_end)}.contains(Where) &&
         !isInLinkageStub(pointerTo(Where));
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
    forEachBinding(File, [&](Extent Place, const char *Name) {
      Address Own = ownAllocatorFunction(Name);
      if (Own == 0)
        return;
      Done &= mprotect(pointerTo(alignDown(Place.Begin, PageSize)), PageSize,
                       PROT_READ | PROT_WRITE) == 0;
      if (Done)
        *pointerTo<Address>(Place.Begin) = Own;
    });
    return false;
  });
  return Done;
}

} // namespace specc
