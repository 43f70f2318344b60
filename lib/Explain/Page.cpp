#include "Explain/Page.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace specc {
namespace {

constexpr const char *Head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
)";

Error embed(raw_ostream &Page, StringRef Tag, StringRef Name) {
  std::string Self = sys::fs::getMainExecutable("specc", nullptr);
  std::string Path =
      (sys::path::parent_path(sys::path::parent_path(Self)) + "/lib/specc/page/" + Name).str();
  auto Contents = MemoryBuffer::getFile(Path);
  if (!Contents)
    return createFileError(Path, Contents.getError());
  Page << "<" << Tag << ">\n" << (*Contents)->getBuffer() << "</" << Tag << ">\n";
  return Error::success();
}

} // namespace

Expected<std::string> assemblePage(StringRef Title, const json::Value &Data,
                                   ArrayRef<const char *> Scripts) {
  std::string Text = Head;
  raw_string_ostream Page(Text);
  Page << "<title>";
  printHTMLEscaped(Title, Page);
  Page << "</title>\n";
  if (Error Problem = embed(Page, "style", "page.css"))
    return Problem;
  Page << "</head><body><noscript>This page needs JavaScript.</noscript>\n"
          "<script type=\"application/json\" id=\"data\">";
  // With no '<' in it, the user's text cannot end the element.
  for (char Letter : formatv("{0}", Data).str())
    Letter == '<' ? Page << "\\u003c" : Page << Letter;
  Page << "</script>\n";
  if (Error Problem = embed(Page, "script", "page.js"))
    return Problem;
  for (const char *Name : Scripts)
    if (Error Problem = embed(Page, "script", Name))
      return Problem;
  Page << "</body></html>\n";
  return Text;
}

} // namespace specc
