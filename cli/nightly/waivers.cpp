// Reads waivers, and matches them with results.
#include "cli/nightly/waivers.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/nightly/name_filter.h"
#include "common/text.h"
#include "common/yaml.h"

namespace lark {
namespace {

constexpr std::size_t kIdDigits = 16;

std::string read_choice(const Yaml& value, const std::string& what, const std::vector<std::string>& known) {
  std::string word = lowercase(value.text());
  std::ranges::replace_if(word, [](char c) { return c == '_' || c == ' '; }, '-');
  if (std::ranges::count(known, word) == 0) value.fail(unknown_word(what, value.text(), known));
  return word;
}

Waiver read_waiver(const Yaml& item) {
  const auto fields = item.fields({"task", "kind", "finding", "verdict", "reason"});
  for (const auto& [key, value] : fields) {
    if (value.text().empty()) value.fail(fmt::format("'{}' has no value", key));
  }
  if (!fields.contains("reason")) item.fail("a waiver needs a `reason`");
  if (fields.size() == 1) item.fail("a waiver needs a `task`, `finding`, `kind` or `verdict` to say what it covers");
  Waiver waiver;
  waiver.reason = fields.at("reason").text();
  waiver.line = item.line();
  if (fields.contains("task")) waiver.task = fields.at("task").text();
  if (fields.contains("kind")) {
    waiver.kind =
        read_choice(fields.at("kind"), "kind",
                    {"data-race", "out-of-bounds", "misaligned-access", "uninitialized-read", "barrier-divergence",
                     "integer-overflow", "false-hint", "wrong-value", "unwritten-output", "undefined-value"});
  }
  if (fields.contains("finding")) {
    waiver.finding = lowercase(fields.at("finding").text());
    if (waiver.finding.size() != kIdDigits ||
        waiver.finding.find_first_not_of("0123456789abcdef") != std::string::npos) {
      fields.at("finding").fail(fmt::format("'finding' must be a finding's id, of {} hexadecimal digits", kIdDigits));
    }
  }
  if (fields.contains("verdict")) {
    waiver.verdict = read_choice(fields.at("verdict"), "verdict", {"refuted", "unknown", "unsupported", "error"});
    if (waiver.verdict != "refuted" && !(waiver.kind + waiver.finding).empty()) {
      fields.at("verdict").fail(fmt::format("a result that is {} has no `kind` or `finding`", waiver.verdict));
    }
  }
  return waiver;
}

bool covers_finding(const Waiver& waiver, const Document& finding) {
  return (waiver.verdict.empty() || waiver.verdict == "refuted") &&
         (waiver.kind.empty() || waiver.kind == text_at(finding, "kind")) &&
         (waiver.finding.empty() || waiver.finding == text_at(finding, "id"));
}

// An error must be named: it may mean that the kernel is no longer checked at all.
bool covers_undecided(const Waiver& waiver, const std::string& verdict) {
  if (!waiver.verdict.empty()) return waiver.verdict == verdict;
  return waiver.kind.empty() && waiver.finding.empty() && verdict != "error";
}

Document citation_of(const Waiver& waiver) {
  return {{"reason", waiver.reason}, {"file", waiver.file}, {"line", waiver.line}};
}

struct WaiverUse {
  int matched = 0;
  bool is_in_doubt = false;  // a task that it covers has no verdict that could show it to be stale
};

void apply_waiver(const Waiver& waiver, Document& result, WaiverUse& use) {
  const std::string verdict = result.at("verdict");
  const bool is_for_findings = waiver.verdict.empty() || waiver.verdict == "refuted";
  const auto cover = [&](Document& covered) {
    ++use.matched;
    if (covered["waiver"].is_null()) covered["waiver"] = citation_of(waiver);
  };
  if (verdict == "refuted") {
    for (Document& finding : result.at("findings")) {
      if (covers_finding(waiver, finding)) cover(finding);
    }
  } else if (was_cut_short(result)) {
    use.is_in_doubt = true;
    if (verdict == "error" && covers_undecided(waiver, verdict)) cover(result);
  } else if (verdict == "proved" || verdict == "safe") {
    use.is_in_doubt |= is_for_findings && TaskRecord(result).search_outcome == "incomplete";
  } else {
    use.is_in_doubt |= is_for_findings && !waiver.task.empty();
    if (covers_undecided(waiver, verdict)) cover(result);
  }
}

Document waiver_json(const Waiver& waiver, const WaiverUse& use) {
  Document json = citation_of(waiver);
  if (!waiver.task.empty()) json["task"] = waiver.task;
  if (!waiver.finding.empty()) json["finding"] = waiver.finding;
  if (!waiver.kind.empty()) json["kind"] = waiver.kind;
  if (!waiver.verdict.empty()) json["verdict"] = waiver.verdict;
  json["matched"] = use.matched;
  json["stale"] = use.matched == 0 && !use.is_in_doubt && !waiver.covers_deselected;
  return json;
}

}  // namespace

bool Waiver::covers_task(const std::string& name) const { return task.empty() || matches_glob(task, name); }

Waivers read_waivers(const Yaml& list, const std::string& file) {
  auto waivers = std::make_shared<std::vector<Waiver>>();
  if (list.is_empty()) return waivers;
  for (const Yaml& item : list.items()) waivers->emplace_back(read_waiver(item)).file = file;
  return waivers;
}

void apply_waivers(Document& document, const std::vector<Waivers>& by_result) {
  std::vector<Waivers> suites;
  std::map<const Waiver*, WaiverUse> uses;
  for (std::size_t i = 0; i < by_result.size(); ++i) {
    Document& result = document.at("results").at(i);
    result["waiver"] = nullptr;
    for (Document& finding : result.at("findings")) finding["waiver"] = nullptr;
    if (!by_result[i]) continue;
    if (std::ranges::count(suites, by_result[i]) == 0) suites.push_back(by_result[i]);
    for (const Waiver& waiver : *by_result[i]) {
      if (waiver.covers_task(result.at("name"))) apply_waiver(waiver, result, uses[&waiver]);
    }
    const Document& findings = result.at("findings");
    const auto is_waived = [](const Document& finding) { return !finding.at("waiver").is_null(); };
    if (!findings.empty() && std::all_of(findings.begin(), findings.end(), is_waived)) {
      result["waiver"] = findings.front().at("waiver");
    }
  }
  Document& listed = document["waivers"] = Document::array();
  for (const Waivers& suite : suites) {
    for (const Waiver& waiver : *suite) listed.push_back(waiver_json(waiver, uses[&waiver]));
  }
}

}  // namespace lark
