// What is hashed is itself a text that differs from the given one only in its places. Task code may have written the
// text, so strings are found exactly as lean/Lark/Spec/Text/Sexp.lean finds them.
#include "lean_worker/placeless.h"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <map>
#include <string_view>

#include "common/hash.h"

namespace lark {
namespace {

// The position of the closing quote. Lean parses each line by itself, so there is none if the line ends first.
std::size_t end_of_string(std::string_view text, std::size_t opening) {
  bool is_escaped = false;
  for (std::size_t at = opening + 1; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == '"' && !is_escaped) return at;
    is_escaped = !is_escaped && text[at] == '\\';
  }
  return std::string_view::npos;
}

std::string unescaped(std::string_view quoted) {
  std::string plain;
  for (std::size_t at = 0; at < quoted.size(); ++at) {
    const bool is_escape = quoted[at] == '\\';
    at += is_escape ? 1 : 0;
    plain += is_escape && quoted[at] == 'n' ? '\n' : quoted[at];
  }
  return plain;
}

// As in "tensor made at norm.py:12". No keyword or number has a space.
std::string without_lines(std::string_view string) {
  if (string.find(' ') == std::string_view::npos) return std::string(string);
  std::string rest;
  for (const char c : string) {
    if (!rest.ends_with(':') || std::isdigit(static_cast<unsigned char>(c)) == 0) rest += c;
  }
  return rest;
}

class PlaceNumbers {
 public:
  explicit PlaceNumbers(pb::Places& places) : places_(places) {}

  std::size_t of(std::string_view file, std::uint32_t line) {
    const auto [known_file, is_new_file] = files_.try_emplace(file, files_.size());
    if (is_new_file) places_.add_files(unescaped(file));
    const auto [known, is_new] = numbers_.try_emplace({known_file->second, line}, numbers_.size());
    if (is_new) {
      places_.add_file_numbers(known_file->second);
      places_.add_lines(line);
    }
    return known->second;
  }

 private:
  pb::Places& places_;
  std::map<std::string_view, std::uint32_t> files_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> numbers_;
};

}  // namespace

void number_places(const std::string& text, pb::Variant& variant) {
  PlaceNumbers numbers(*variant.mutable_places());
  std::string numbered;
  std::size_t done = 0;
  for (std::size_t opening = 0; (opening = text.find('"', done)) != std::string::npos;) {
    const std::size_t closing = end_of_string(text, opening);
    if (closing == std::string::npos) break;
    const std::string_view string = std::string_view(text).substr(opening + 1, closing - opening - 1);
    numbered.append(text, done, opening - done);
    done = closing + 1;
    // A place is ("/FILE" LINE). No other list starts with a word that starts so.
    if (opening > 0 && text[opening - 1] == '(' && string.starts_with('/') && text[done] == ' ') {
      std::uint32_t line = 0;
      const auto [end, error] = std::from_chars(text.data() + done + 1, text.data() + text.size(), line);
      if (error == std::errc() && *end == ')') {
        numbered += fmt::format("\"/\" {}", numbers.of(string, line));
        done = end - text.data();
        continue;
      }
    }
    numbered += fmt::format("\"{}\"", without_lines(string));
  }
  variant.set_placeless(sha256(numbered.append(text, done)));
}

}  // namespace lark
