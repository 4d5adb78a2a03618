// Matches what tasks launched to a library's kernels, and gives each kernel a verdict.
#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/nightly/records.h"
#include "cli/scan/inventory.h"

namespace lark::scan {

using Json = nlohmann::ordered_json;

// The file of a launch, finding or problem, from the library's top; or "" if it is not the library's.
using SourceOf = std::function<std::string(const Json& place)>;

// Its own folder's, or through links.
std::string source_below(const fs::path& top, const fs::path& file);

class Tally {
 public:
  Tally(fs::path top, Inventory inventory);

  // A task's own kernels are not the library's, even if it lies in the checkout. Call this before `add`.
  void exclude_task(const fs::path& task);
  // A result of the results document. With a null verdict, it only covers. A launched kernel that the scan missed is
  // added, if its file is there. Returns whether it reached any kernel.
  bool add(const Json& result, const SourceOf& source_of);

  // An element of the document's `coverage`.
  Json to_json(const std::string& library) const;

 private:
  struct Row {
    Kernel kernel;
    std::vector<std::string> tasks{};
    std::optional<std::size_t> rank{};  // of its best verdict
  };

  bool is_tasks_own(const std::string& file) const;
  Row* row_at(const std::string& file, int line);
  Row* row_launched(const Json& launch, const std::string& file);
  std::set<Row*> at_fault(const Json& result, const std::set<Row*>& launched, bool launches_others,
                          const SourceOf& source_of);

  fs::path top_;
  Inventory inventory_;
  std::multimap<std::string, Row> rows_;  // by file
  std::set<fs::path> tasks_;
};

}  // namespace lark::scan
