// Located reading of YAML, over yaml-cpp.
#include "common/yaml.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>
#include <system_error>

#include "common/text.h"
#include "common/text_encoding.h"
#include "common/yaml_limits.h"

namespace lark {
namespace {

// Line ends of any system become "\n", and a no-break space where YAML needs a space becomes one.
// Wide characters that no mark announced, which have NUL bytes, are left to yaml-cpp.
std::string with_plain_spacing(const std::string& text) {
  if (text.find('\0') != std::string::npos) return text;
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.compare(i, 2, "\u00a0") == 0 &&
        (plain.empty() || std::string_view(":- \n").find(plain.back()) != std::string_view::npos)) {
      plain += ' ';
      ++i;
    } else if (text[i] != '\n' || i == 0 || text[i - 1] != '\r') {
      plain += text[i] == '\r' ? '\n' : text[i];
    }
  }
  return plain;
}

// For a file that yaml-cpp has refused, since it blames other lines and causes.
void refuse_stray_text(const std::string& text, const fs::path& file) {
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.starts_with("```")) throw InputError("not valid YAML: remove this Markdown fence", file, number);
    const std::size_t start = line.find_first_not_of(" \t");
    if (start != std::string::npos && line[start] != '#' && line.find('\t') < start) {
      throw InputError("not valid YAML: this line is indented with a tab (indent with spaces, not tabs)", file, number);
    }
  }
}

}  // namespace

Yaml::Yaml(const YAML::Node& node, std::string file, std::string name, int line)
    : node_(node), file_(std::move(file)), name_(std::move(name)), line_(line) {}

Yaml Yaml::load(const fs::path& file) {
  std::string text;
  std::vector<YAML::Node> documents;
  try {
    text = with_plain_spacing(as_utf8(read_yaml_text(file), file));
    check_yaml_shape(text, file);
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (!document.IsNull()) documents.push_back(document);
    }
  } catch (const std::system_error& error) {
    throw InputError("cannot read the file: " + error.code().message(), file);
  } catch (const YAML::Exception& error) {
    refuse_stray_text(text, file);
    throw InputError("not valid YAML: " + error.msg, file, error.mark.line + 1);
  }
  if (documents.size() > 1) throw InputError("a second YAML document starts here", file, documents[1].Mark().line + 1);
  return {documents.empty() ? YAML::Node() : documents[0], file, "the file", 1};
}

void Yaml::fail(const std::string& message) const { throw InputError(message, file_, line_); }

std::string Yaml::text() const {
  if (is_empty()) fail(name_ + " has no value");
  if (!node_.IsScalar()) fail(fmt::format("{} must be one value, not a {}", name_, is_list() ? "list" : "mapping"));
  return trim(node_.Scalar());
}

fs::path Yaml::path() const {
  const std::string written = text();
  if (written.empty()) fail(name_ + " has no value");
  const char* home = std::getenv("HOME");
  if (written.starts_with("~/") && home != nullptr) return fs::path(home) / written.substr(2);
  return fs::path(file_).parent_path() / written;
}

std::vector<Yaml> Yaml::items() const {
  if (!is_list()) fail(name_ + " must be a list");
  std::vector<Yaml> items;
  for (const YAML::Node& item : node_) {
    items.push_back({item, file_, "an item of " + name_, item.IsNull() ? line_ : item.Mark().line + 1});
  }
  return items;
}

std::vector<std::pair<std::string, Yaml>> Yaml::entries() const { return entries(0); }

std::vector<std::pair<std::string, Yaml>> Yaml::entries(int depth) const {
  if (is_empty()) return {};
  if (!is_mapping()) fail(name_ + " must be a mapping of `key: value` lines");
  if (depth > 8) fail("`<<` is nested too deeply");
  std::vector<std::pair<std::string, Yaml>> entries;
  std::vector<Yaml> merged;
  std::set<std::string> seen;
  for (const auto& entry : node_) {
    const int line = entry.first.Mark().line + 1;
    const std::string key = Yaml(entry.first, file_, "a key", line).text();
    const Yaml value(entry.second, file_, "'" + key + "'", line);
    if (!seen.insert(key).second) value.fail(fmt::format("'{}' is given twice", key));
    if (key == "<<") {
      for (const Yaml& other : value.is_list() ? value.items() : std::vector{value}) merged.push_back(other);
    } else {
      entries.emplace_back(key, value);
    }
  }
  for (const Yaml& other : merged) {
    for (const auto& entry : other.entries(depth + 1)) {
      if (seen.insert(entry.first).second) entries.push_back(entry);
    }
  }
  return entries;
}

std::map<std::string, Yaml> Yaml::fields(const std::vector<std::string>& known) const {
  std::map<std::string, Yaml> fields;
  for (const auto& [written, value] : entries()) {
    std::string key = lowercase(written);
    std::ranges::replace(key, '-', '_');
    if (std::ranges::find(known, key) == known.end()) value.fail(unknown_word("key", written, known));
    if (!fields.emplace(key, value).second) value.fail(fmt::format("'{}' is given twice", key));
  }
  return fields;
}

void check_format(const Yaml& format) {
  if (parse_number(format.text()) != 1.0) {
    format.fail(fmt::format("format {} is not known; this version of LARK reads format 1", format.text()));
  }
}

}  // namespace lark
