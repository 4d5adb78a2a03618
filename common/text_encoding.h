// Text files as editors save them.
#pragma once

#include <string>
#include <string_view>

namespace lark {

// Without a byte order mark, and in UTF-8 if the mark says UTF-16. Throws InputError, which names the file.
std::string as_utf8(std::string_view bytes, const std::string& file);

}  // namespace lark
