#include "Analysis/Library.h"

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
};

using enum HiddenState;

constexpr Row WithStandIns[] = {
    // string.h
    {"strlen strnlen", "r-"},
    {"strcmp strcasecmp strcoll strspn strcspn", "rr"},
    {"strncmp strncasecmp", "rr-"},
    {"strchr strrchr memchr index=strchr rindex=strrchr", "r-", Result::IntoFirst},
    {"strstr strpbrk", "rr", Result::IntoFirst},
    {"strcpy stpcpy strncpy memcpy memmove", "wc-", Result::IntoFirst},
    {"strcat strncat", "uc-", Result::IntoFirst},
    {"memset", "w-", Result::IntoFirst},
    {"strdup strndup", "c-", Result::FilledBlock},
    // stdlib.h
    {"atoi atol atoll=atol atof", "r"},
    {"strtol strtoul strtoll=strtol strtoull=strtoul strtod strtof strtold", "re-"},
    {"malloc", "-", Result::NewBlock},
    {"calloc", "-", Result::FilledBlock},
    {"realloc", "m-", Result::FilledBlock},
    {"free", "f"},
    {"qsort", "u--k"},
    {"rand random=rand_long srand srandom=srand", "-", Result::Value, Random},
    {"drand48 lrand48 mrand48 srand48", "-", Result::Value, Rand48},
    {"erand48", "u", Result::Value, Rand48, true},
    {"rand_r", "u"},
    // math.h
    {"frexp frexpf modf modff", "-w"},
    {"sincos", "-w"},
    // stdio.h
    {"sprintf", "wPr"},
    {"snprintf", "w-Pr"},
    {"__isoc99_sscanf=sscanf sscanf", "rSw"},
    {"printf", "Pr", Result::Value, Output},
    {"puts", "r", Result::Value, Output},
    {"fprintf", "-Pr", Result::Value, Output},
    {"fputs fputs_unlocked=fputs", "r-", Result::Value, Output},
    {"fwrite fwrite_unlocked=fwrite", "s-", Result::Value, Output},
    {"putchar fputc putc=fputc fflush", "-", Result::Value, Output},
    {"getchar fgetc getc=fgetc ungetc feof ferror=feof", "-", Result::Value, Input},
    {"fgets", "w-", Result::IntoFirst, Input},
    {"fread", "g-", Result::Value, Input},
    {"getline __getdelim=getdelim getdelim", "nu-", Result::Value, Input},
    {"__isoc99_scanf=scanf scanf", "Sw", Result::Value, Input},
    {"__isoc99_fscanf=fscanf fscanf", "-Sw", Result::Value, Input},
    // What the compiler makes of `errno`, `stdin`, `stdout` and `stderr`.
    {"specc_get_errno=get_errno specc_set_errno=set_errno", "-", Result::Value, Errno},
    {"specc_stream=stream", "-"},
};

constexpr Row CalledAsTheyAre[] = {
    {"abs labs llabs div ldiv lldiv ffs toupper tolower isalnum isalpha isblank iscntrl "
     "isdigit isgraph islower isprint ispunct isspace isupper isxdigit "
     "__ctype_get_mb_cur_max __muldc3 __mulsc3 __divdc3 __divsc3 __isnan __isinf "
     "__fpclassify",
     "-"},
    {"__ctype_b_loc __ctype_toupper_loc __ctype_tolower_loc", "-", Result::Table},
};

/// Each also with the suffixes `f` and `l`. Not `lgamma`, which sets `signgam`.
constexpr llvm::StringRef MathNames =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp "
    "exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod hypot ilogb j0 j1 jn ldexp "
    "llrint llround log log10 log1p log2 logb lrint lround nearbyint nextafter pow "
    "remainder rint round scalbn sin sinh sqrt tan tanh tgamma trunc y0 y1 yn cabs carg "
    "ccos cexp clog conj cpow csin csqrt";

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
      Table[Name] = {Entry.Roles, Entry.Returns, Entry.Hidden, StandIn.empty() ? Name : StandIn,
                     Entry.KeepsHidden};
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
    for (llvm::StringRef Stem : wordsOf(MathNames))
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
