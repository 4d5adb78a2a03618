// Results that a suite's author has accepted, with the reason. They keep their verdicts and do not fail the run.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/nightly/records.h"

namespace lark {

class Yaml;

// It covers what meets all of the first four that are not empty.
struct Waiver {
  std::string task;  // a glob
  std::string kind;
  std::string finding;
  std::string verdict;
  std::string reason;
  std::string file;
  int line = 0;
  bool covers_deselected = false;  // so this run cannot tell whether it is stale

  bool covers_task(const std::string& name) const;
};

// One suite's. Its tasks share them.
using Waivers = std::shared_ptr<std::vector<Waiver>>;

// Reads a suite's `waivers`. Throws InputError.
Waivers read_waivers(const Yaml& list, const std::string& file);

// Sets `waiver` in each result and finding, and `waivers` in the document. `by_result` may hold nulls.
void apply_waivers(Document& document, const std::vector<Waivers>& by_result);

}  // namespace lark
