// One tally for each library that the tasks name, and for each that those require if a launch reaches it.
#include "cli/scan/coverage.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "cli/libraries.h"
#include "cli/scan/subject.h"

namespace lark {

void add_coverage(nlohmann::ordered_json& document, const Config& config, const std::vector<TaskEntry>& tasks) {
  std::vector<scan::Subject> subjects;
  std::set<fs::path> named;
  const auto note = [&](const Library& library, const fs::path& root, bool is_named) {
    try {
      scan::Subject subject(library, root);
      if (is_named) named.insert(subject.scope);
      if (std::ranges::count(subjects, subject.scope, &scan::Subject::scope) == 0)
        subjects.push_back(std::move(subject));
    } catch (const std::exception& error) {
      spdlog::warn("no coverage of {}: {}", library.name, error.what());
    }
  };
  std::set<std::pair<std::string, fs::path>> roots;
  for (const TaskEntry& task : tasks) {
    if (task.library && !task.library_root.empty() && roots.emplace(task.library->name, task.library_root).second) {
      note(*task.library, task.library_root, true);
    }
  }
  for (const TaskEntry& task : tasks) {
    for (std::size_t i = 0; i < std::min(task.required.size(), task.required_roots.size()); ++i) {
      if (roots.emplace(task.required[i].name, task.required_roots[i]).second)
        note(task.required[i], task.required_roots[i], false);
    }
  }

  scan::Json coverage = scan::Json::array();
  for (const scan::Subject& subject : subjects) {
    try {
      if (!named.contains(subject.scope) && !subject.is_launched_by(document.at("results"))) continue;
      scan::Tally tally = subject.tally(config);
      subject.add_run(tally, document.at("results"));
      coverage.push_back(tally.to_json(subject.name));
    } catch (const std::exception& error) {
      spdlog::warn("no coverage of {}: {}", subject.name, error.what());
    }
  }
  document["coverage"] = std::move(coverage);
}

}  // namespace lark
