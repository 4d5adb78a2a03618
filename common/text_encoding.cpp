// The standard library converts, as it must for paths.
#include "common/text_encoding.h"

#include <filesystem>

#include "common/text.h"

namespace lark {

std::string as_utf8(std::string_view bytes, const std::string& file) {
  if (bytes.starts_with("\xef\xbb\xbf")) return std::string(bytes.substr(3));
  const bool is_little = bytes.starts_with("\xff\xfe");
  const bool is_utf32 = bytes.starts_with(std::string_view("\xff\xfe\0\0", 4));
  if (is_utf32 || (!is_little && !bytes.starts_with("\xfe\xff"))) return std::string(bytes);
  std::u16string units;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    const auto byte = [&](bool second) { return static_cast<unsigned char>(bytes[second ? i + 1 : i]); };
    units += static_cast<char16_t>(byte(is_little) << 8 | byte(!is_little));
  }
  try {
    return std::filesystem::path(units).string();
  } catch (const std::filesystem::filesystem_error&) {
    throw InputError("the file starts as UTF-16, and is not; save it as UTF-8", file);
  }
}

}  // namespace lark
