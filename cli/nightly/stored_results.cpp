// Parses and checks a results document.
#include "cli/nightly/stored_results.h"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "common/text.h"
#include "common/text_encoding.h"

namespace lark {
namespace {

constexpr int kDeepestResults = 64;

// Copying a value recurses, and the parser's own way to limit depth is quadratic in the length of a list.
int nesting_of(std::string_view json) {
  int depth = 0;
  int deepest = 0;
  bool is_quoted = false;
  for (std::size_t i = 0; i < json.size(); i += json[i] == '\\' ? 2 : 1) {
    is_quoted ^= json[i] == '"';
    if (!is_quoted && (json[i] == '[' || json[i] == '{')) deepest = std::max(deepest, ++depth);
    if (!is_quoted && (json[i] == ']' || json[i] == '}')) --depth;
  }
  return deepest;
}

Document parse_results(const fs::path& file) {
  std::string text;
  try {
    text = as_utf8(read_file(file), file);
    if (nesting_of(text) > kDeepestResults) throw InputError("this is nested too deeply to be LARK's results", file);
    return Document::parse(text);
  } catch (const std::system_error& error) {
    throw InputError("cannot read these results: " + error.code().message(), file);
  } catch (const Document::parse_error& error) {
    if (trim(text).empty()) throw InputError("the file is empty; it should hold the output of --json", file);
    const std::string_view before = std::string_view(text).substr(0, error.byte - 1);
    throw InputError(error.byte > text.size() ? "the JSON is cut off" : "this is not JSON, as --json writes it", file,
                     static_cast<int>(std::ranges::count(before, '\n')) + 1);
  }
}

void check_results(const Document& document, const fs::path& file) {
  if (!document.contains("schema") || !document.contains("results") || !document.at("results").is_array()) {
    throw InputError("these are not LARK's results, which have `schema` and a list of `results`", file);
  }
  if (document.at("schema") != 1) {
    throw InputError(
        fmt::format("schema {} is not known; this version of LARK reads schema 1", document.at("schema").dump()), file);
  }
  const std::vector<std::string> verdicts = {"proved", "safe", "refuted", "unknown", "unsupported", "error"};
  for (const Document& result : document.at("results")) {
    const std::string verdict = TaskRecord(result).verdict;
    if (std::ranges::count(verdicts, verdict) == 0) throw InputError(unknown_word("verdict", verdict, verdicts), file);
  }
}

}  // namespace

InputError malformed_results(const Document::exception& error, const fs::path& file) {
  const std::string cause = error.what();
  return InputError("a result is not as LARK writes it:" + cause.substr(cause.find(']') + 1), file);
}

Document read_results(const fs::path& path) {
  std::error_code unreadable;
  const fs::path file = fs::is_directory(path, unreadable) ? path / "results.json" : path;
  try {
    Document document = parse_results(file);
    check_results(document, file);
    return document;
  } catch (const Document::exception& error) {
    throw malformed_results(error, file);
  }
}

Baseline read_baseline(const fs::path& path) {
  const Document document = read_results(path);
  const Document::json_pointer started("/run/started");
  const bool says_when = document.contains(started) && document.at(started).is_string();
  Baseline baseline{.source = path, .started = says_when ? document.at(started).get<std::string>() : "", .tasks = {}};
  for (const Document& result : document.at("results")) baseline.tasks.emplace_back(result);
  return baseline;
}

}  // namespace lark
