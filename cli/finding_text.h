// Findings as lines for a terminal, with the source that they point at.
#pragma once

#include <string>
#include <vector>

#include "cli/task_entry.h"

namespace lark {

struct SourceRow {
  std::string file;
  int line;
  std::string what;  // what happens there; may be empty
};

// Indented lines of place, event and source text, in columns.
std::vector<std::string> source_table(const TaskEntry& task, const std::vector<SourceRow>& rows);

std::vector<std::string> describe_finding(const TaskEntry& task, const nlohmann::json& finding);

}  // namespace lark
