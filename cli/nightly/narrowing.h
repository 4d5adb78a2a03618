// Tells whether a result claims less than an earlier one did.
#pragma once

#include <string>

#include "cli/nightly/records.h"

namespace lark {

// Whether a size's value, or its range, includes all of another's.
bool size_covers(const nlohmann::json& wide, const nlohmann::json& narrow);
bool is_size_range(const nlohmann::json& size);

// Each says in words what is lost, or is empty.
// Sizes of a range that are no longer claimed, and between two accepted results any size.
std::string lost_sizes(const TaskRecord& was, const TaskRecord& now);
// For a result that is accepted now: the reference, trust, inputs left open, assumptions, and ranges searched.
std::string lost_claim(const TaskRecord& was, const TaskRecord& now);

}  // namespace lark
