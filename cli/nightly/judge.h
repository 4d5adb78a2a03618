// Decides which results fail the run: all that are not accepted or waived, or with a baseline those that got worse.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/nightly/name_filter.h"
#include "cli/nightly/records.h"

namespace lark {

struct Baseline {
  std::string source;   // as the user named it
  std::string started;  // empty if it does not say
  std::vector<TaskRecord> tasks;
};

// Sets `change` and `fails` in each result, `new` in each finding, and `baseline`. Waivers must have been applied.
// The baseline's tasks that `filter` leaves out are not missed. Returns the exit status: the first that applies of 1 (a
// finding fails), 2 (an error fails) and 3 (anything else fails), else 0.
int judge(Document& document, const std::optional<Baseline>& baseline, const NameFilter& filter);

}  // namespace lark
