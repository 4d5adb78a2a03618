// The share of each library's kernels that a run covers.
#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "cli/task_entry.h"
#include "common/config.h"

namespace lark {

// Sets `coverage` in the results document of these tasks. A library that cannot be scanned is left out, with a warning.
void add_coverage(nlohmann::ordered_json& document, const Config& config, const std::vector<TaskEntry>& tasks);

}  // namespace lark
