// Escapes for XML, Markdown, SARIF and URIs.
#include "cli/report/escape.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace lark::reports {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

struct Character {
  char32_t code = 0;
  std::size_t bytes = 0;  // 0 if the text does not start with UTF-8
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const std::size_t bytes = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc0 || lead > 0xf4 || text.size() < bytes) return {};
  char32_t code = lead & (0x7fU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if (!is_continuation(byte)) return {};
    code = code << 6 | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  constexpr std::array<char32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  if (code < kLeast[bytes] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return {};
  return {code, bytes};
}

bool hides(char32_t code) {
  static constexpr std::array<std::pair<char32_t, char32_t>, 10> kRanges = {{
      {0x00, 0x08},
      {0x0b, 0x1f},
      {0x7f, 0x9f},
      {0x061c, 0x061c},  // the Arabic letter mark
      {0x200b, 0x200b},  // the zero-width space
      {0x200e, 0x200f},  // marks of direction
      {0x2028, 0x202e},  // separators, embeddings and overrides
      {0x2060, 0x2069},  // invisible operators and isolates
      {0xfeff, 0xfeff},
      {0xfffe, 0xffff},
  }};
  if (code >= ' ' && code <= '~') return false;
  return std::ranges::any_of(kRanges, [&](const auto& range) { return range.first <= code && code <= range.second; });
}

// Each of the special characters becomes what `escape` gives for it.
template <typename Escape>
std::string escaped(std::string_view text, std::string_view special, Escape escape) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) == std::string_view::npos) {
      result += c;
    } else {
      result += escape(c);
    }
  }
  return result;
}

std::string entity(char c) {
  if (c == '<') return "&lt;";
  if (c == '>') return "&gt;";
  if (c == '&') return "&amp;";
  return fmt::format("&#{};", static_cast<int>(c));
}

}  // namespace

std::string visible(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    if (text.starts_with("\r\n")) text.remove_prefix(1);
    const auto [code, bytes] = first_character(text);
    if (bytes == 0) {
      shown += "\ufffd";
    } else if (hides(code)) {
      shown += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
    } else {
      shown += text.substr(0, bytes);
    }
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return shown;
}

std::string shortened(std::string_view text, std::size_t most) {
  if (text.size() <= most) return std::string(text);
  while (most > 0 && is_continuation(text[most])) --most;
  return std::string(text.substr(0, most)) + "…";
}

std::string xml_content(std::string_view text) { return escaped(visible(text), "<>&", entity); }

std::string xml_attribute(std::string_view text) { return escaped(visible(text), "<>&\"\n\t", entity); }

std::string markdown_code(std::string_view text) {
  std::string line = escaped(visible(text), "\n\t", [](char) { return ' '; });
  if (line.empty()) return "";
  if (line.find_first_of("`|<") == std::string::npos) return "`" + line + "`";
  // Markdown is still read inside a tag, and addresses are found after entities: a word joiner breaks those.
  const auto inert = [](char c) { return c == '@' ? entity(c) + "&#8288;" : entity(c); };
  return "<code>" + escaped(line, "!#$&*.:<>@[\\]^_`|~", inert) + "</code>";
}

std::string sarif_text(std::string_view text) {
  std::string plain = escaped(visible(text), "{}", [](char c) { return std::string(2, c); });
  // Brackets are common in messages and few viewers undo their escapes, so they get them only where a link could form.
  if (plain.find("](") == std::string::npos) return plain;
  return escaped(plain, "\\[]", [](char c) { return std::string{'\\', c}; });
}

std::string uri_path(std::string_view path) {
  std::string uri;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool stays =
        (byte < 0x80 && std::isalnum(byte) != 0) || std::string_view("/-._~").find(c) != std::string::npos;
    uri += stays ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

}  // namespace lark::reports
