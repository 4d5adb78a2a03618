// The files of --reproducers.
#pragma once

#include <vector>

#include "cli/task_entry.h"

namespace lark {

// Before the run, so that a bad folder does not cost one. Throws InputError.
void prepare_reproducer_folder(const fs::path& folder);

// Writes NAME-KIND.py for each finding that has a reproducer, and names the files on stderr.
void write_reproducers(const std::vector<TaskEntry>& tasks, const fs::path& folder);

}  // namespace lark
