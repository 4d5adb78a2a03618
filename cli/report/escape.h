// Text from kernels, tasks and models may hold any bytes. These functions keep it text in each format.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lark::reports {

// Valid UTF-8 in which nothing hides. Tabs and newlines stay. Other control characters, those that reorder or hide
// text, and those that XML forbids are spelt out, as in `\u202e`. A byte that is not UTF-8 becomes U+FFFD.
std::string visible(std::string_view text);

// At most this many bytes of the text, cut between characters, and an ellipsis if there was more.
std::string shortened(std::string_view text, std::size_t most);

std::string xml_content(std::string_view text);
std::string xml_attribute(std::string_view text);

// Inline code on one line, also for a table's cell. GitHub makes no links, mentions or emoji in code.
std::string markdown_code(std::string_view text);

// The text of a SARIF message, with no placeholders and no links.
std::string sarif_text(std::string_view text);

// A path with all but its slashes and unreserved characters percent-encoded.
std::string uri_path(std::string_view path);

}  // namespace lark::reports
