#include "Explain/SourceFiles.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace specc {
namespace {

constexpr size_t LongestLine = 400;

bool isInWord(char Letter) { return isAlnum(Letter) || Letter == '_'; }

size_t findWord(StringRef Text, StringRef Word, size_t From = 0) {
  for (size_t At = From; !Word.empty() && (At = Text.find(Word, At)) != StringRef::npos; ++At)
    if (size_t End = At + Word.size();
        (At == 0 || !isInWord(Text[At - 1])) && (End == Text.size() || !isInWord(Text[End])))
      return At;
  return StringRef::npos;
}

std::vector<std::string> readLines(const Twine &Path) {
  std::vector<std::string> Lines;
  // A pipe would be read for ever.
  if (!sys::fs::is_regular_file(Path))
    return Lines;
  if (auto Contents = MemoryBuffer::getFile(Path))
    for (line_iterator Each(**Contents, false); !Each.is_at_end(); ++Each) {
      StringRef Line = Each->take_front(LongestLine).rtrim();
      Lines.push_back(json::isUTF8(Line) ? Line.str() : json::fixUTF8(Line));
    }
  return Lines;
}

} // namespace

SourceLine SourceLine::parse(StringRef Location) {
  auto [File, Number] = Location.rsplit(':');
  uint64_t Line = 0;
  return Number.getAsInteger(10, Line) ? SourceLine{Location.str()} : SourceLine{File.str(), Line};
}

std::string shortLocation(StringRef Location) { return sys::path::filename(Location).str(); }

StringRef firstWordOf(StringRef Heading) { return Heading.take_while(isInWord); }

void SourceFiles::expect(const SourceLine &Where, StringRef Heading) {
  Expected[Where.File].emplace_back(Where.Line, firstWordOf(Heading));
}

ArrayRef<std::string> SourceFiles::linesOf(const std::string &File) {
  auto [Entry, IsNew] = Files.try_emplace(File);
  for (size_t Next = 0; IsNew && Entry->second.empty() && Next < Folders.size(); ++Next) {
    std::vector<std::string> Lines =
        readLines(sys::path::is_absolute(File) ? File : Folders[Next] + "/" + File);
    size_t Met = count_if(Expected[File], [&](const auto &Each) {
      return Each.first - 1 < Lines.size() &&
             findWord(Lines[Each.first - 1], Each.second) != StringRef::npos;
    });
    if (2 * Met >= Expected[File].size())
      Entry->second = std::move(Lines);
  }
  return Entry->second;
}

std::string SourceFiles::asWritten(const SourceLine &Where, StringRef Heading) {
  constexpr size_t MostLines = 4;
  ArrayRef<std::string> Lines = linesOf(Where.File);
  if (Where.Line - 1 >= Lines.size())
    return Heading.str();
  Lines = Lines.drop_front(Where.Line - 1).take_front(MostLines);
  StringRef Word = firstWordOf(Heading);
  size_t Begin = findWord(Lines.front(), Word);
  if (Lines.front().find(Heading) != std::string::npos)
    return Heading.str();
  // A macro holds the block, or it is not clear which of several on the line it is.
  if (Begin == StringRef::npos || findWord(Lines.front(), Word, Begin + 1) != StringRef::npos)
    return StringRef(Lines.front()).ltrim().str();
  std::string Text = Lines.front().substr(Begin);
  for (StringRef Each : Lines.drop_front())
    Text += " " + Each.ltrim().str();
  for (size_t At = 0, Depth = 0; At < Text.size(); ++At) {
    Depth += Text[At] == '(' ? 1 : 0;
    if (Text[At] == ')' && --Depth == 0)
      return Text.substr(0, At + 1);
  }
  return Lines.front().substr(Begin);
}

std::vector<uint64_t> SourceFiles::linesWith(StringRef Word, const std::string &File,
                                             uint64_t First, uint64_t Last) {
  std::vector<uint64_t> Found;
  bool InComment = false;
  for (auto [Index, Text] : enumerate(linesOf(File))) {
    std::string Code;
    for (StringRef Rest = Text; !Rest.empty() && (InComment || !Rest.starts_with("//"));) {
      if (Rest.consume_front(InComment ? "*/" : "/*")) {
        InComment = !InComment;
        continue;
      }
      Code += InComment ? ' ' : Rest.front();
      Rest = Rest.drop_front();
    }
    if (Index + 1 >= First && Index + 1 <= Last && findWord(Code, Word) != StringRef::npos)
      Found.push_back(Index + 1);
  }
  return Found;
}

} // namespace specc
