// Finds each task of an earlier run among those of this one.
#pragma once

#include <optional>
#include <vector>

#include "cli/nightly/records.h"

namespace lark {

// For each earlier task, its position in `now`, or nothing if it is gone. Tasks pair by id; then, for results that have
// no ids and for edited suites, by name or file and sizes; then by name where only ranges differ. Several earlier tasks
// share a position only if its ranges cover their sizes.
std::vector<std::optional<std::size_t>> pair_tasks(const std::vector<TaskRecord>& earlier,
                                                   const std::vector<TaskRecord>& now);

}  // namespace lark
