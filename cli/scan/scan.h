// `lark scan`: every kernel of a library, with the tasks that cover it.
#pragma once

#include <string>
#include <vector>

#include "common/config.h"

namespace lark {

struct ScanArguments {
  std::string library;
  std::vector<std::string> suites;   // or task files and folders, which are captured and not proved
  std::vector<std::string> results;  // of earlier runs
  bool no_capture = false;           // of a suite that is given as the library
  bool json = false;
  bool device_is_forced = false;
};

// Returns the exit status. Throws InputError for wrong usage.
int scan_library(const Config& config, const ScanArguments& given);

}  // namespace lark
