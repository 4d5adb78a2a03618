// `lark verify` and `lark export`: collects tasks, hands them to a farm and reports the results.
#pragma once

#include <string>
#include <vector>

#include "cli/nightly/name_filter.h"
#include "cli/output_arguments.h"
#include "common/config.h"

namespace lark {

struct VerifyArguments {
  std::vector<std::string> paths;
  std::vector<std::string> sizes;
  std::vector<std::string> libraries;
  std::vector<std::string> files;
  std::vector<std::string> env;
  std::string reference;  // a KernelBench problem, or empty
  std::string out;        // for `lark export`, the folder for certificates
  NameFilter filter;
  OutputArguments output;
  bool detach = false;
  bool no_resume = false;
  bool device_is_forced = false;  // given as a flag, so it overrides the suites
};

// Returns the exit status. Throws InputError for wrong usage.
int verify(const Config& config, const VerifyArguments& arguments);

}  // namespace lark
