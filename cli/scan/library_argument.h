// The libraries that one word of a command line stands for.
#pragma once

#include <string>
#include <vector>

#include "cli/task_entry.h"

namespace lark {

bool names_suite(const std::string& word);

// Those of a suite's tasks, or else the one that `parse_library` reads. Throws InputError.
std::vector<Library> libraries_named(const std::string& word);

}  // namespace lark
