// Finds a line to quote.
#include "cli/excerpts.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "cli/file_kinds.h"
#include "cli/limits.h"
#include "cli/nightly/git.h"
#include "common/text.h"

namespace lark {
namespace {

constexpr std::size_t kLongestExcerpt = 120;
constexpr std::size_t kLongestPassageLine = 200;
constexpr int kLinesAround = 4;

bool is_source_file(const fs::path& file) {
  const FileKind kind = kind_of_file(file.filename());
  return kind == FileKind::kPython || kind == FileKind::kCpp;
}

// Task code can name any file as a place, and must not get a secret printed that way.
bool may_be_quoted(const TaskEntry& task, const fs::path& file) {
  const bool has_run = task.result && (!task.result->jobs().empty() || task.result->cached());
  return !has_run || is_source_file(file) || file.extension() == ".proofs";
}

}  // namespace

std::string excerpt_of(std::istream& text, int line) {
  std::string excerpt;
  for (int i = 0; i < line; ++i) {
    if (!std::getline(text, excerpt)) return "";
  }
  excerpt = without_credentials(trim(excerpt));
  return excerpt.size() > kLongestExcerpt ? excerpt.substr(0, kLongestExcerpt) + "..." : excerpt;
}

std::string excerpt_of(const TaskEntry& task, const std::string& file, int line) {
  if (line <= 0) return "";
  if (auto excerpt = task.quote ? task.quote(file, line) : std::nullopt) return *excerpt;
  std::error_code unreadable;
  const fs::path real = fs::canonical(file, unreadable);
  if (!fs::is_regular_file(real, unreadable) || !may_be_quoted(task, real)) return "";
  std::ifstream text(real);
  return excerpt_of(text, line);
}

std::string source_text(const TaskEntry& task, const std::string& file) try {
  if (auto text = task.fetch_source ? task.fetch_source(file) : std::nullopt) return *text;
  const fs::path real = fs::canonical(file);
  const bool is_source = fs::is_regular_file(real) && is_source_file(real) && fs::file_size(real) <= kLargestTaskFile;
  return is_source ? read_file(real) : "";
} catch (const std::system_error&) {
  return "";
}

Passage passage_of(const TaskEntry& task, const std::string& file, int line) {
  Passage passage{std::max(1, line - kLinesAround), {}};
  std::istringstream source(source_text(task, file));
  int number = 0;
  for (std::string text; number - kLinesAround < line && std::getline(source, text);) {
    if (++number < passage.first_line) continue;
    if (text.ends_with('\r')) text.pop_back();
    passage.lines.push_back(text.size() > kLongestPassageLine ? text.substr(0, kLongestPassageLine) + "..." : text);
  }
  return line > 0 && number >= line ? passage : Passage();
}

}  // namespace lark
