// The kernels come first, so that the totals stay on the screen.
#include "cli/scan/scan_text.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/result_view.h"
#include "cli/status_report.h"
#include "common/text.h"

namespace lark::scan {
namespace {

constexpr std::size_t kMostTasksShown = 3;

Json tasks_cell(const Json& ids, const std::map<std::string, std::string>& task_names) {
  std::vector<std::string> names;
  for (const std::string id : ids) {
    const std::string name = task_names.contains(id) ? task_names.at(id) : id;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  const std::size_t shown = std::min(names.size(), kMostTasksShown);
  const std::string rest = shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "";
  names.resize(shown);
  return names.empty() ? Json() : Json(fmt::format("{}{}", fmt::join(names, ", "), rest));
}

// A table for each file, since one for all would be as wide as the longest path and the longest name together.
std::string kernels_text(const Json& kernels, const std::map<std::string, std::string>& task_names) {
  std::map<std::string, Json> files;
  for (const Json& kernel : kernels) {
    files[kernel.at("file")].push_back({{"line", kernel.at("line")},
                                        {"language", kernel.at("language")},
                                        {"kernel", kernel.at("name")},
                                        {"verdict", kernel.at("verdict")},
                                        {"tasks", tasks_cell(kernel.at("tasks"), task_names)}});
  }
  std::string text;
  for (const auto& [file, rows] : files) text += table_of(file, rows, false);
  return text;
}

Json totals_row(const std::string& language, const Json& totals) {
  const int kernels = totals.at("kernels");
  Json row = {{"language", language}, {"kernels", kernels}, {"covered", kernels - totals.at("uncovered").get<int>()}};
  for (const char* key : {"proved", "safe", "refuted"}) row[key] = totals.at(key) == 0 ? Json() : totals.at(key);
  return row;
}

}  // namespace

std::string coverage_text(const Json& coverage, const std::map<std::string, std::string>& task_names) {
  Json totals = Json::array();
  for (const auto& [language, counts] : coverage.at("by_language").items()) {
    if (counts.at("kernels") != 0) totals.push_back(totals_row(language, counts));
  }
  totals.push_back(totals_row("all", coverage.at("totals")));
  std::string text = kernels_text(coverage.at("kernels"), task_names);
  text += (text.empty() ? "" : "\n") + table_of("Kernels of " + coverage.at("library").get<std::string>(), totals);

  std::vector<std::string> others;
  if (const std::size_t count = coverage.at("device_functions"); count > 0) {
    others.push_back(count_of(count, "Triton device function"));
  }
  for (const Json& part : coverage.at("left_out")) {
    others.push_back(
        fmt::format("{} in {}", count_of(part.at("kernels"), "kernel"), part.at("path").get<std::string>()));
  }
  if (!others.empty()) text += fmt::format("Not counted: {}\n", fmt::join(others, "; "));
  for (const Json& file : coverage.at("unreadable")) {
    const int line = file.at("line").is_null() ? 0 : file.at("line").get<int>();
    text += fmt::format("warning: {}, so kernels may be missing\n", located(file.at("file"), line, file.at("reason")));
  }
  return printable(text);
}

}  // namespace lark::scan
