// The folder that --report writes. Its files are a function of the results document alone.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

namespace lark {

// Creates the folder, and throws InputError unless a report can be written there. To be called before a long run.
void check_report_folder(const std::filesystem::path& folder);

// Replaces each of the report's files at once, and leaves the folder's other files alone. Throws InputError.
void write_report(const nlohmann::ordered_json& document, const std::filesystem::path& folder);

}  // namespace lark
