// `lark record`: runs a program, and writes a safety task for each distinct launch that it makes.
#pragma once

#include <string>
#include <vector>

#include "common/config.h"

namespace lark {

struct RecordArguments {
  std::string out;
  std::vector<std::string> libraries;
  std::vector<std::string> command;
  int per_kernel = 8;
};

// Returns the command's exit status, as a shell would give it. Throws InputError for wrong usage.
int record_launches(const Config& config, const RecordArguments& arguments);

}  // namespace lark
