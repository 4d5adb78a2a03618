// `lark keep-farm`: the parent of an embedded farm's processes.
#pragma once

#include <string>

#include "common/config.h"

namespace lark {

std::string coordinator_address(const fs::path& folder);

// Runs Redis, a coordinator and the workers in the folder, and replaces workers that die. When stdin closes, a stop
// signal comes, or Redis or the coordinator dies, it kills every descendant and removes the folder.
void keep_farm(const Config& config, const fs::path& folder);

}  // namespace lark
