// The end of a run: its results are judged, printed and written where the user asked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/display.h"
#include "cli/nightly/history.h"
#include "cli/output_arguments.h"

namespace lark {

class Conclusion {
 public:
  // Throws InputError for a bad folder or baseline, so make it before the run. A run that has a `history` is added to
  // it.
  Conclusion(const Config& config, OutputArguments arguments, std::optional<History> history = std::nullopt);

  // Every task must have its result. `started` is in seconds since 1970. Returns the exit status.
  int finish(const std::vector<TaskEntry>& tasks, const NameFilter& filter, double started, double seconds,
             Display& display) const;

 private:
  void find_last_run();

  const Config& config_;
  OutputArguments arguments_;
  std::optional<History> history_;
  std::optional<Baseline> baseline_;
};

}  // namespace lark
