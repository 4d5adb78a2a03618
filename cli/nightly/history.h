// What `--baseline last` compares with: the latest result of each task of the same paths, on this machine.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/nightly/judge.h"
#include "common/files.h"

namespace lark {

class History {
 public:
  // The order and spelling of the paths do not matter. Nor do sizes and libraries, so that their changes are compared.
  History(const fs::path& result_cache, const std::vector<std::string>& paths, const std::string& device);

  // Nothing before the first run. Throws InputError if the file is damaged.
  std::optional<Baseline> last() const;

  struct RunFacts {
    NameFilter filter{};
    bool knows_all_tasks = true;  // every path and suite could be read
    bool was_compared = true;     // otherwise it may be a trial with little time, whose `unknown` has failed no night
  };

  // A task keeps its earlier result if this run says nothing of it. Throws if nothing can be written.
  void record(const Document& document, const RunFacts& run) const;

 private:
  fs::path file_;
};

}  // namespace lark
