// Compares each result with its earlier self.
#include "cli/nightly/judge.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/nightly/narrowing.h"
#include "cli/nightly/pairing.h"

namespace lark {
namespace {

constexpr int kRefutedStatus = 1;
constexpr int kBrokenStatus = 2;
constexpr int kUndecidedStatus = 3;

struct Change {
  std::string name = "same";
  std::string why{};
  int status = 0;  // that it gives the run
};

int first_status(int a, int b) { return a == 0 || b == 0 ? a + b : std::min(a, b); }

int status_alone(const TaskRecord& task) {
  if (task.is_accepted()) return 0;
  return task.verdict == "refuted" ? kRefutedStatus : task.verdict == "error" ? kBrokenStatus : kUndecidedStatus;
}

// An id includes its task's name, and the first release wrote none.
bool is_known_finding(const TaskRecord& was, const TaskRecord& now, const FindingRecord& finding) {
  return std::ranges::any_of(was.findings, [&](const FindingRecord& old) {
    if (!old.id.empty() && was.name == now.name) return old.id == finding.id;
    return old.kind == finding.kind && old.file == finding.file && old.buffer == finding.buffer &&
           (old.line == finding.line || old.message == finding.message);
  });
}

// Whether a known fault now shows at sizes that were free of it. Then it has another cause, in the same statement.
bool has_spread(const TaskRecord& was, const TaskRecord& now) {
  const bool was_far = was.search_outcome == "found";
  if (was_far && now.search_outcome != "found") return true;
  const bool has_same_ranges = was_far ? was.searched == now.searched : was.sizes == now.sizes;
  if (!has_same_ranges || !was.is_smallest_sure || now.smallest.is_null() || was.smallest == now.smallest) return false;
  for (const auto& [name, size] : was.smallest.items()) {
    if (size < now.smallest.value(name, size)) return false;
  }
  return true;
}

std::string lost_kernels(const TaskRecord& was, const TaskRecord& now) {
  // A fault in a range lists only the launches at its size, and a capture that ran out of time lists none.
  const bool is_elsewhere = !now.smallest.is_null() || now.search_outcome == "found" || was.search_outcome == "found";
  if (is_elsewhere || (now.verdict == "unknown" && now.kernels.empty())) return "";
  std::vector<std::string> lost;
  std::ranges::set_difference(was.kernels, now.kernels, std::back_inserter(lost));
  if (lost.empty()) return "";
  std::vector<std::string> gained;
  std::ranges::set_difference(now.kernels, was.kernels, std::back_inserter(gained));
  return fmt::format("no longer launches {}{}{}", fmt::join(lost, ", "), gained.empty() ? "" : ", and now launches ",
                     fmt::join(gained, ", "));
}

// All but new findings. `is_waived` excuses the verdict, and nothing else.
Change compare_tasks(const TaskRecord& was, const TaskRecord& now, bool is_waived) {
  const std::string verdicts = fmt::format("was {}, and is now {}", was.verdict, now.verdict);
  const bool is_decided = now.is_accepted() || now.verdict == "refuted";
  const bool is_excused = is_waived && !is_decided;
  if (!is_decided && was.verdict != now.verdict && (was.is_accepted() || now.verdict == "error")) {
    return {"regressed", verdicts, is_excused ? 0 : status_alone(now)};
  }
  if (const std::string why = lost_kernels(was, now); !why.empty() && now.verdict != "error") {
    return {"unreached", why, is_excused ? 0 : kUndecidedStatus};
  }
  if (was.is_accepted() || was.verdict == "refuted") {
    std::string why = lost_sizes(was, now);
    if (why.empty() && now.is_accepted()) why = lost_claim(was, now);
    if (!why.empty()) return {"narrowed", why, kUndecidedStatus};
  }
  if (now.is_accepted() && was.verdict != now.verdict) return {"fixed", verdicts};
  // This is no worse, and yet nothing shows that the fault is gone.
  if (was.verdict == "refuted" && !is_decided) return {"narrowed", verdicts};
  return {};
}

// Marks the findings that none of the earlier tasks had.
Change compare_findings(Document& result, const TaskRecord& now, const std::vector<const TaskRecord*>& earlier) {
  Change change;
  for (std::size_t i = 0; i < now.findings.size(); ++i) {
    const FindingRecord& finding = now.findings[i];
    Document& json = result.at("findings").at(i);
    const auto was_there = [&](const TaskRecord* was) { return is_known_finding(*was, now, finding); };
    const bool is_new =
        std::ranges::none_of(earlier, [&](const TaskRecord* was) { return was_there(was) && !has_spread(*was, now); });
    json["new"] = is_new;
    if (!is_new || change.status != 0) continue;
    const char* what = std::ranges::any_of(earlier, was_there) ? "now also at smaller sizes" : "a new finding";
    change = {"regressed", fmt::format("{}: {} at {}:{}", what, finding.kind, finding.file, finding.line),
              json.at("waiver").is_null() ? kRefutedStatus : 0};
  }
  return change;
}

Change change_of(Document& result, const TaskRecord& now, const std::vector<const TaskRecord*>& earlier) {
  const bool is_waived = !result.at("waiver").is_null();
  Change worst = compare_findings(result, now, earlier);
  if (earlier.empty()) {
    const int status = status_alone(now);
    return {"new", "is new, and " + now.verdict, is_waived || status == kUndecidedStatus ? 0 : status};
  }
  for (const TaskRecord* was : earlier) {
    const Change change = compare_tasks(*was, now, is_waived);
    if (worst.name == "same" || first_status(worst.status, change.status) != worst.status) worst = change;
  }
  return worst;
}

Document change_json(const TaskRecord& task, const Change& change, const Document& was, const Document& now) {
  return {{"id", task.id.empty() ? Document() : Document(task.id)},
          {"name", task.name},
          {"sizes", Document(task.sizes)},
          {"change", change.name},
          {"was", was},
          {"now", now},
          {"why", change.why},
          {"fails", change.status != 0}};
}

int judge_alone(Document& document) {
  int status = 0;
  for (Document& result : document.at("results")) {
    const int own = result.at("waiver").is_null() ? status_alone(TaskRecord(result)) : 0;
    for (Document& finding : result.at("findings")) finding["new"] = nullptr;
    result["change"] = nullptr;
    result["fails"] = own != 0;
    status = first_status(status, own);
  }
  document["baseline"] = nullptr;
  return status;
}

}  // namespace

int judge(Document& document, const std::optional<Baseline>& baseline, const NameFilter& filter) {
  if (!baseline) return judge_alone(document);
  std::vector<TaskRecord> earlier = baseline->tasks;
  std::erase_if(earlier, [&](const TaskRecord& task) { return !filter.selects(task.name); });
  std::vector<TaskRecord> now;
  for (const Document& result : document.at("results")) now.emplace_back(result);

  const auto positions = pair_tasks(earlier, now);
  std::vector<std::vector<const TaskRecord*>> selves(now.size());
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    if (positions[i]) selves[*positions[i]].push_back(&earlier[i]);
  }

  int status = 0;
  Document changes = Document::array();
  for (std::size_t i = 0; i < now.size(); ++i) {
    Document& result = document.at("results").at(i);
    Change change = change_of(result, now[i], selves[i]);
    // Or a run that has verified nothing would pass on its second night.
    if (change.status == 0 && was_cut_short(result) && result.at("waiver").is_null()) {
      change = {"unreached", "did not run: " + text_at(result, "reason"), status_alone(now[i])};
    }
    result["change"] = change.name;
    result["fails"] = change.status != 0;
    status = first_status(status, change.status);
    const Document was = selves[i].empty() ? Document() : Document(selves[i].front()->verdict);
    if (change.name != "same") changes.push_back(change_json(now[i], change, was, now[i].verdict));
  }
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    if (positions[i]) continue;
    const Change gone{"unreached", fmt::format("was {}, and is no longer among the tasks", earlier[i].verdict),
                      earlier[i].verdict == "error" ? 0 : kUndecidedStatus};
    status = first_status(status, gone.status);
    changes.push_back(change_json(earlier[i], gone, earlier[i].verdict, nullptr));
  }
  document["baseline"] = {{"source", baseline->source},
                          {"started", baseline->started.empty() ? Document() : Document(baseline->started)},
                          {"changes", changes}};
  return status;
}

}  // namespace lark
