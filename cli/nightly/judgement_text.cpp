// Lists waived results, stale waivers and changes.
#include "cli/nightly/judgement_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "cli/sizes.h"
#include "common/text.h"

namespace lark {
namespace {

std::string task_heading(const Document& task) {
  const std::string sizes = show_sizes(task.at("sizes"));
  return text_at(task, "name") + (sizes.empty() ? "" : fmt::format(" ({})", sizes));
}

std::string waived_lines(const Document& result) {
  const auto line = [&](const Document& covered, const std::string& what) {
    const Document& waiver = covered.at("waiver");
    return waiver.is_null()
               ? ""
               : fmt::format("waived: {}, {}: {}\n", task_heading(result), what, text_at(waiver, "reason"));
  };
  if (result.at("findings").empty()) return line(result, result.at("verdict"));
  std::string lines;
  for (const Document& finding : result.at("findings")) lines += line(finding, finding.at("kind"));
  return lines;
}

std::string change_lines(const Document& document) {
  const Document& baseline = document.at("baseline");
  const std::string started = text_at(baseline, "started");
  std::string lines = fmt::format("compared with {}{}:\n",
                                  baseline.at("source") == "last" ? "the last run" : text_at(baseline, "source"),
                                  started.empty() ? "" : ", of " + started);
  std::size_t worse = 0;
  for (const bool fails : {false, true}) {
    for (const Document& change : baseline.at("changes")) {
      if (change.at("fails") != fails) continue;
      worse += fails ? 1 : 0;
      lines += fmt::format("  {:5}  {:9}  {}: {}\n", fails ? "FAILS" : "", text_at(change, "change"),
                           task_heading(change), text_at(change, "why"));
    }
  }
  std::map<std::string, std::size_t> known;
  for (const Document& result : document.at("results")) {
    if (result.at("change") == "same" && !TaskRecord(result).is_accepted()) ++known[result.at("verdict")];
  }
  lines += "  " + (worse == 0 ? "nothing" : count_of(worse, "task")) + " got worse";
  for (const auto& [verdict, count] : known) lines += fmt::format("; {} still {}", count, verdict);
  return lines + "\n";
}

}  // namespace

std::string judgement_text(const Document& document) {
  std::string text;
  for (const Document& result : document.at("results")) text += waived_lines(result);
  for (const Document& waiver : document.at("waivers")) {
    if (!waiver.at("stale").get<bool>()) continue;
    text += fmt::format("stale waiver: {}\n", located(waiver.at("file"), waiver.at("line"),
                                                      "it covers nothing now; it says: " + text_at(waiver, "reason")));
  }
  return document.at("baseline").is_null() ? text : text + change_lines(document);
}

}  // namespace lark
