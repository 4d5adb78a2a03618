// Ids that stay the same from night to night, on any machine and with any version of a library.
#pragma once

#include <string>
#include <vector>

#include "cli/task_entry.h"

namespace lark {

// From the name, the sizes asked for, the device, the variables, and the library's name.
std::string id_of(const TaskEntry& task);

// Gives each task its id. Those that would share one are told apart by their folders' names, or else by their order.
void assign_ids(std::vector<TaskEntry>& tasks);

// From the task's name, the kind, the buffer, and the statements involved, each named by `anchor_of`. So one fault has
// the same id at all of a task's sizes.
std::string id_of(const TaskEntry& task, const nlohmann::json& finding);

}  // namespace lark
