// The commands that come back to a run on a running farm. Each returns the exit status, and throws InputError for wrong
// usage or an unknown run.
#pragma once

#include <string>

#include "cli/output_arguments.h"
#include "common/config.h"

namespace lark {

struct RunArguments {
  std::string run;
  OutputArguments output;
};

// `lark verify --attach`: prints what the run's submitter would have. To stop it leaves the run going.
int attach(const Config& config, const RunArguments& arguments);

// `lark report`: the same without waiting, so unfinished tasks are `unknown`.
int report(const Config& config, const RunArguments& arguments);

int cancel(const Config& config, const RunArguments& arguments);

// `lark status`: of the run, or without one of the farm.
int status(const Config& config, const RunArguments& arguments);

}  // namespace lark
