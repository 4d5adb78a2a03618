// A library's coverage, as tables for a terminal.
#pragma once

#include <string>

#include "cli/scan/tally.h"

namespace lark::scan {

// `task_names` has a name for each result's id.
std::string coverage_text(const Json& coverage, const std::map<std::string, std::string>& task_names);

}  // namespace lark::scan
