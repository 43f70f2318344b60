#include "platform/Imports.h"

#include <algorithm>
#include <span>
#include <sys/mman.h>

namespace specc {

void forEachFile(const std::function<bool(const dl_phdr_info &)> &Visit) {
  const auto *Given = &Visit;
  dl_iterate_phdr(
      [](dl_phdr_info *File, size_t, void *Passed) {
        return (**static_cast<decltype(Given) *>(Passed))(*File) ? 0 : 1;
      },
      static_cast<void *>(&Given));
}

bool isCLibrary(const dl_phdr_info &File) {
  std::string_view Name = File.dlpi_name;
  Name.remove_prefix(Name.rfind('/') + 1);
  return std::ranges::any_of(
      std::array{"libc.so.", "libm.so.", "libmvec.so.", "ld-linux", "linux-vdso.so."},
      [&](const char *Stem) { return Name.starts_with(Stem); });
}

Segments::Segments(const dl_phdr_info &File) {
  for (const ElfW(Phdr) & Segment : std::span(File.dlpi_phdr, File.dlpi_phnum)) {
    Address Begin = alignDown(File.dlpi_addr + Segment.p_vaddr, PageSize);
    Address End = File.dlpi_addr + Segment.p_vaddr + Segment.p_memsz;
    if (Segment.p_type == PT_GNU_RELRO)
      Constants.add({Begin, alignDown(End, PageSize)});
    if (Segment.p_type != PT_LOAD)
      continue;
    ((Segment.p_flags & PF_W) != 0 ? Variables : Constants).add({Begin, alignUp(End, PageSize)});
    if (Segment.p_flags == (PF_R | PF_X))
      Code.add({Begin, alignUp(End, PageSize)});
  }
  for (Extent Each : Constants)
    Variables.remove(Each);
}

void forEachBinding(const dl_phdr_info &File, const std::function<void(const Binding &)> &Visit) {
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
      if (Kind == R_X86_64_COPY || Kind == R_X86_64_GLOB_DAT || Kind == R_X86_64_JUMP_SLOT ||
          Kind == R_X86_64_64)
        Visit({{Place, Place + (Kind == R_X86_64_COPY ? Symbol.st_size : sizeof(Address))},
               pointerTo(Tags[DT_STRTAB] + Symbol.st_name),
               Kind,
               Symbol});
    }
}

bool Import::bindTo(Address Target) const {
  char *Page = pointerTo(alignDown(Slot, PageSize));
  if (IsProtected && mprotect(Page, PageSize, PROT_READ | PROT_WRITE) != 0)
    return false;
  *pointerTo<Address>(Slot) = Target;
  return !IsProtected || mprotect(Page, PageSize, PROT_READ) == 0;
}

std::vector<Import> functionImports() {
  std::vector<Import> All;
  forEachFile([&](const dl_phdr_info &File) {
    if (Segments Own(File); !isCLibrary(File))
      forEachBinding(File, [&](const Binding &Each) {
        bool IsOnlyCalled = Each.Kind == R_X86_64_JUMP_SLOT;
        if (Each.Symbol.st_shndx != SHN_UNDEF ||
            (!IsOnlyCalled && ELF64_ST_TYPE(Each.Symbol.st_info) != STT_FUNC))
          return;
        Import &Added = All.emplace_back(Each.Place.Begin, Each.Name, IsOnlyCalled);
        Added.IsUnbound = IsOnlyCalled && Own.Code.contains(Added.target());
        Added.IsProtected = Own.Constants.contains(Added.Slot);
      });
    return true;
  });
  return All;
}

uint64_t countLibraryLoads() {
  uint64_t Count = 0;
  forEachFile([&](const dl_phdr_info &File) {
    Count = File.dlpi_adds;
    return false;
  });
  return Count;
}

} // namespace specc
