// The lines of source that reports quote. Each is empty if there is no such line.
#pragma once

#include <istream>
#include <string>
#include <vector>

#include "cli/task_entry.h"

namespace lark {

// Trimmed, and cut if it is long.
std::string excerpt_of(std::istream& text, int line);

// Of a file that the task's result names.
std::string excerpt_of(const TaskEntry& task, const std::string& file, int line);

// All of such a file, or nothing if it cannot be read or is not source.
std::string source_text(const TaskEntry& task, const std::string& file);

struct Passage {
  int first_line = 0;
  std::vector<std::string> lines;  // with their indentation, and cut if they are long
};

// A line with a few on either side.
Passage passage_of(const TaskEntry& task, const std::string& file, int line);

}  // namespace lark
