// What `lark status` prints, as tables or as JSON.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/task_entry.h"

namespace lark {

// The rows are objects with the same keys. A column that is null in all of them is left out.
std::string table_of(const std::string& title, const nlohmann::ordered_json& rows, bool has_headings = true);

std::string farm_status_report(const pb::FarmStatus& farm, bool json);

// `stages` has those of the open tasks, by position.
std::string run_status_report(const pb::FarmStatus& farm, const pb::RunStatus& run, const std::vector<TaskEntry>& tasks,
                              const std::map<std::size_t, std::string>& stages, bool json);

}  // namespace lark
