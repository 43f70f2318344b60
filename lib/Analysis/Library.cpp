#include "Analysis/Library.h"

#include "../../runtime/foreign/MathNames.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace specc {
namespace {

struct Row {
  /// `alias=name` shares the stand-in of `name`.
  llvm::StringRef Names;
  std::string_view Roles;
  Result Returns = Result::Value;
  HiddenState Hidden = HiddenState::None;
  bool KeepsHidden = false;
  Watch Watched = Watch::None;
};

using enum HiddenState;

/// A name of the form `__NAME_chk` is what _FORTIFY_SOURCE makes of NAME.
constexpr Row WithStandIns[] = {
    // string.h
    {"strlen strnlen", "r-"},
    {"strcmp strcasecmp strcoll strspn strcspn", "rr"},
    {"strncmp strncasecmp", "rr-"},
    {"strchr strrchr strchrnul memchr memrchr index=strchr rindex=strrchr", "r-",
     Result::IntoFirst},
    {"strstr strcasestr strpbrk", "rr", Result::IntoFirst},
    {"memmem", "r-r-", Result::IntoFirst},
    {"strcpy stpcpy strncpy stpncpy memcpy=memmove memmove mempcpy memccpy "
     "__strcpy_chk=checked_strcpy "
     "__stpcpy_chk=checked_stpcpy __strncpy_chk=checked_strncpy __stpncpy_chk=checked_stpncpy "
     "__memcpy_chk=checked_memmove __memmove_chk=checked_memmove __mempcpy_chk=checked_mempcpy",
     "wc-", Result::IntoFirst},
    {"strcat strncat __strcat_chk=checked_strcat __strncat_chk=checked_strncat", "uc-",
     Result::IntoFirst},
    {"memset __memset_chk=checked_memset", "w-", Result::IntoFirst},
    {"bzero explicit_bzero=bzero __explicit_bzero_chk=checked_bzero", "w-"},
    {"strdup strndup", "c-", Result::FilledBlock},
    {"strtok", "xr", Result::Unseen, Token},
    {"strtok_r __strtok_r=strtok_r", "xrx", Result::Unseen},
    {"strsep", "xr", Result::Unseen},
    {"strerror", "-", Result::Unseen},
    // wchar.h
    {"wcslen wcsnlen", "r-"},
    {"wcscmp wcsspn wcscspn", "rr"},
    {"wcsncmp wmemcmp", "rr-"},
    {"wcschr wcsrchr wmemchr", "r-", Result::IntoFirst},
    {"wcsstr wcspbrk", "rr", Result::IntoFirst},
    {"wcscpy wcsncpy wmemcpy=wmemmove wmemmove __wcscpy_chk=checked_wcscpy "
     "__wcsncpy_chk=checked_wcsncpy __wmemcpy_chk=checked_wmemmove __wmemmove_chk=checked_wmemmove",
     "wc-", Result::IntoFirst},
    {"wcscat wcsncat __wcscat_chk=checked_wcscat __wcsncat_chk=checked_wcsncat", "uc-",
     Result::IntoFirst},
    {"wmemset __wmemset_chk=checked_wmemset", "w-", Result::IntoFirst},
    // stdlib.h and inttypes.h
    {"atoi atol atoll=atol atof", "r"},
    {"strtol strtoll=strtol strtoimax=strtol __isoc23_strtol=strtol __isoc23_strtoll=strtol "
     "__isoc23_strtoimax=strtol strtoul strtoull=strtoul strtoumax=strtoul "
     "__isoc23_strtoul=strtoul __isoc23_strtoull=strtoul __isoc23_strtoumax=strtoul strtod strtof "
     "strtold",
     "re-"},
    {"malloc aligned_alloc memalign=aligned_alloc", "-", Result::NewBlock},
    {"posix_memalign", "n-"},
    {"calloc", "-", Result::FilledBlock},
    {"realloc reallocarray", "m-", Result::FilledBlock},
    {"free", "f"},
    {"qsort", "u--k"},
    {"qsort_r", "u--k-"},
    {"getenv", "v", Result::Unseen},
    {"rand random=rand_long srand srandom=srand", "-", Result::Value, Random},
    {"drand48 lrand48 mrand48 srand48", "-", Result::Value, Rand48},
    {"erand48 nrand48 jrand48", "u", Result::Value, Rand48, true},
    {"rand_r", "u"},
    // math.h
    {"frexp frexpf frexpl modf modff modfl lgamma_r lgammaf_r lgammal_r sincos sincosf sincosl",
     "-w"},
    {"remquo remquof remquol", "--u"},
    // stdio.h
    {"sprintf", "wPr"},
    {"vsprintf", "wPv"},
    {"snprintf", "w-Pr"},
    {"vsnprintf", "w-Pv"},
    {"asprintf", "nPr"},
    {"vasprintf", "nPv"},
    {"__sprintf_chk=checked_sprintf", "w--Pr"},
    {"__vsprintf_chk=checked_vsprintf", "w--Pv"},
    {"__snprintf_chk=checked_snprintf", "w---Pr"},
    {"__vsnprintf_chk=checked_vsnprintf", "w---Pv"},
    {"__asprintf_chk=checked_asprintf", "n-Pr"},
    {"__vasprintf_chk=checked_vasprintf", "n-Pv"},
    {"sscanf __isoc99_sscanf=sscanf __isoc23_sscanf=sscanf", "rSw"},
    {"vsscanf __isoc99_vsscanf=vsscanf __isoc23_vsscanf=vsscanf", "rSv"},
    {"printf", "Pr", Result::Value, Output},
    {"vprintf", "Pv", Result::Value, Output},
    {"fprintf __printf_chk=checked_printf", "-Pr", Result::Value, Output},
    {"vfprintf __vprintf_chk=checked_vprintf", "-Pv", Result::Value, Output},
    {"__fprintf_chk=checked_fprintf", "--Pr", Result::Value, Output},
    {"__vfprintf_chk=checked_vfprintf", "--Pv", Result::Value, Output},
    {"puts", "r", Result::Value, Output},
    {"fputs fputs_unlocked=fputs", "r-", Result::Value, Output},
    {"fwrite fwrite_unlocked=fwrite", "s-", Result::Value, Output},
    {"putchar fputc putc=fputc fflush fflush_unlocked=fflush", "-", Result::Value, Output},
    {"getchar fgetc getc=fgetc ungetc feof ferror", "-", Result::Value, Input},
    {"fgets fgets_unlocked=fgets __fgets_chk=checked_fgets", "w-", Result::IntoFirst, Input},
    {"fread __fread_chk=checked_fread", "g-", Result::Value, Input},
    {"getline __getdelim=getdelim getdelim", "nu-", Result::Value, Input},
    {"scanf __isoc99_scanf=scanf __isoc23_scanf=scanf", "Sw", Result::Value, Input},
    {"vscanf __isoc99_vscanf=vscanf __isoc23_vscanf=vscanf", "Sv", Result::Value, Input},
    {"fscanf __isoc99_fscanf=fscanf __isoc23_fscanf=fscanf", "-Sw", Result::Value, Input},
    {"vfscanf __isoc99_vfscanf=vfscanf __isoc23_vfscanf=vfscanf", "-Sv", Result::Value, Input},
    {"fopen fopen64=fopen", "ro", Result::Unseen, Input, false, Watch::Harmless},
    {"ftell ftello=ftell ftello64=ftell", "-", Result::Value, Input, false, Watch::Harmless},
    {"fclose fseek fseeko=fseek fseeko64=fseek rewind", "-", Result::Value, Input, false,
     Watch::Stream},
    // unistd.h
    {"read __read_chk=checked_read", "-g-", Result::Value, Input, false, Watch::Harmless},
    {"pread pread64=pread __pread_chk=checked_pread __pread64_chk=checked_pread", "-g-",
     Result::Value, Input, true, Watch::Harmless},
    {"write", "-s-", Result::Value, Output, false, Watch::Descriptor},
    // time.h and sys/time.h
    {"clock", "-", Result::Value, Clock, false, Watch::Harmless},
    {"time gettimeofday", "w", Result::Value, Clock, false, Watch::Harmless},
    {"clock_gettime", "-w", Result::Value, Clock, false, Watch::Harmless},
    // What the compiler makes of `errno`, the standard streams, and a thread-local's address.
    {"specc_get_errno=get_errno specc_set_errno=set_errno", "-", Result::Value, Errno},
    {"specc_stream=stream", "-"},
    {"specc_thread_local=thread_local", "-", Result::IntoFirst},
};

constexpr Row CalledAsTheyAre[] = {
    {"abs labs llabs imaxabs div ldiv lldiv imaxdiv ffs ffsl ffsll difftime htonl htons ntohl "
     "ntohs toupper tolower toascii isascii isalnum isalpha isblank iscntrl isdigit isgraph "
     "islower isprint ispunct isspace isupper isxdigit towupper towlower iswalnum iswalpha "
     "iswblank iswcntrl iswdigit iswgraph iswlower iswprint iswpunct iswspace iswupper iswxdigit "
     "wcwidth __ctype_get_mb_cur_max __muldc3 __mulsc3 __mulxc3 __divdc3 __divsc3 __divxc3 "
     "__isnan __isinf __fpclassify",
     "-"},
    {"__ctype_b_loc __ctype_toupper_loc __ctype_tolower_loc", "-", Result::Table},
};

llvm::SmallVector<llvm::StringRef> wordsOf(llvm::StringRef Text) {
  llvm::SmallVector<llvm::StringRef> Words;
  Text.split(Words, ' ');
  return Words;
}

llvm::StringMap<LibraryFunction> buildTable() {
  llvm::StringMap<LibraryFunction> Table;
  for (const Row &Entry : WithStandIns)
    for (llvm::StringRef Word : wordsOf(Entry.Names)) {
      auto [Name, StandIn] = Word.split('=');
      Table[Name] = {Entry.Roles,       Entry.Returns,
                     Entry.Hidden,      StandIn.empty() ? Name : StandIn,
                     Entry.KeepsHidden, Entry.Watched};
    }
  for (const Row &Entry : CalledAsTheyAre)
    for (llvm::StringRef Name : wordsOf(Entry.Names))
      Table[Name] = {Entry.Roles, Entry.Returns, Entry.Hidden, ""};
  Table["memcmp"] = Table["bcmp"] = {.ComparesBytes = true};
  for (llvm::StringRef Name :
       wordsOf("strlen strcmp strcasecmp strspn strcspn strchr strrchr strstr strpbrk"))
    Table[Name].OnlyReadsText = true;
  return Table;
}

} // namespace

bool isMathFunction(std::string_view Name) {
  static const llvm::StringSet<> Names = [] {
    llvm::StringSet<> All;
    for (llvm::StringRef Stem : wordsOf(SPECC_MATH_NAMES))
      for (const char *Suffix : {"", "f", "l"})
        All.insert(Stem.str() + Suffix);
    return All;
  }();
  return Names.contains(Name);
}

const LibraryFunction *findLibraryFunction(std::string_view Name) {
  static const llvm::StringMap<LibraryFunction> Table = buildTable();
  static const LibraryFunction Math;
  auto Found = Table.find(Name);
  if (Found != Table.end())
    return &Found->second;
  return isMathFunction(Name) ? &Math : nullptr;
}

} // namespace specc
