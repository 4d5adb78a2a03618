// The options that say how a run's results are judged, and where they go.
#pragma once

#include <string>

namespace lark {

// Each text is empty if its option was not given.
struct OutputArguments {
  bool json = false;
  std::string reproducers;
  std::string report;
  std::string baseline;
};

}  // namespace lark
