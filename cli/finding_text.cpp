// A finding for a terminal, with the lines of source that it names.
#include "cli/finding_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/excerpts.h"
#include "cli/report/witness_text.h"
#include "cli/result_view.h"
#include "common/text.h"

namespace lark {
namespace {

using nlohmann::json;

std::vector<SourceRow> rows_of(const json& finding) {
  const json& witness = finding.at("witness");
  const auto row = [](const json& place, const std::string& what) {
    return SourceRow{place.value("file", ""), place.value("line", 0), what};
  };
  std::vector<SourceRow> rows;
  if (witness.contains("origin")) rows.push_back(row(witness.at("origin"), witness.at("origin").value("what", "")));
  const json accesses = witness.value("accesses", json::array());
  for (const json& access : accesses) rows.push_back(row(access, show_access(access, accesses)));
  const SourceRow own = row(finding, "");
  if (std::ranges::none_of(rows,
                           [&](const SourceRow& other) { return other.file == own.file && other.line == own.line; })) {
    rows.push_back(own);
  }
  std::erase_if(rows, [](const SourceRow& row) { return row.file.empty(); });
  return rows;
}

}  // namespace

std::vector<std::string> source_table(const TaskEntry& task, const std::vector<SourceRow>& rows) {
  std::vector<std::string> places;
  std::size_t place_width = 0;
  std::size_t what_width = 0;
  for (const SourceRow& row : rows) {
    places.push_back(short_path(task, row.file) + (row.line > 0 ? fmt::format(":{}", row.line) : ""));
    place_width = std::max(place_width, places.back().size());
    if (!row.what.empty()) what_width = std::max(what_width, row.what.size() + 3);
  }
  std::vector<std::string> lines;
  lines.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    lines.push_back("  " + trim(fmt::format("{:{}}  {:{}}{}", places[i], place_width, rows[i].what, what_width,
                                            excerpt_of(task, rows[i].file, rows[i].line))));
  }
  return lines;
}

std::vector<std::string> describe_finding(const TaskEntry& task, const json& finding) {
  std::vector<std::string> lines = {fmt::format("{}: {}", finding.value("kind", ""), finding.value("message", ""))};
  for (const std::string& line : source_table(task, rows_of(finding))) lines.push_back(line);
  for (const std::string& line : describe_values(finding.at("witness"))) lines.push_back(line);
  return lines;
}

}  // namespace lark
