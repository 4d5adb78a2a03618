// SHA-256 in hexadecimal, and random names.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lark {

std::string sha256(std::string_view data);
std::string sha256_of_file(const std::filesystem::path& path);

// Sixteen random hexadecimal digits.
std::string random_name();

}  // namespace lark
