// One file for each task, and one of counts for each process.
#include "cli/record/spool.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace lark::record {

std::size_t Spool::total(const std::string& kind) const {
  std::size_t sum = 0;
  if (!counts.contains(kind)) return sum;
  for (const auto& [reason, kernels] : counts.at(kind)) {
    for (const auto& [kernel, count] : kernels) sum += count;
  }
  return sum;
}

Spool read_spool(const fs::path& folder) {
  Spool spool;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& file = entry.path();
    if (file.extension() != ".counts" && file.extension() != ".task") continue;
    const auto content = nlohmann::json::parse(read_file(file), nullptr, false);
    if (!content.is_object()) {
      ++spool.counts["skipped"]["its record cannot be read"][file.stem()];
    } else if (file.extension() == ".counts") {
      for (const nlohmann::json& row : content.at("counts")) {
        spool.counts[row.at("kind")][row.at("reason")][row.at("kernel")] += row.at("count").get<std::size_t>();
      }
    } else {
      const auto text = [&](const char* key) {
        return content.value(key, nlohmann::json()).is_string() ? content.value(key, "") : "";
      };
      const fs::path data = fs::path(file).replace_extension(".npz");
      spool.tasks.push_back({file.stem(), text("text"), fs::exists(data) ? data : "", text("kernel"),
                             text("defined_in"), text("op"), text("package"), text("root"), text("device"),
                             content.at("time")});
    }
  }
  std::ranges::sort(spool.tasks, {}, &RecordedTask::time);
  return spool;
}

}  // namespace lark::record
