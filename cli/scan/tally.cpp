// A launch names the place where its kernel is defined. The file must agree, and then the name or the line.
#include "cli/scan/tally.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "common/bundle.h"

namespace lark::scan {
namespace {

// The earliest that applies is a kernel's. The empty one is that of a task that was only captured.
constexpr auto kByRank =
    std::to_array<std::string_view>({"refuted", "proved", "safe", "unknown", "", "unsupported", "error"});

std::size_t rank_of(std::string_view verdict) {
  return std::find(kByRank.begin(), kByRank.end() - 1, verdict) - kByRank.begin();
}

int line_at(const Json& place) {
  return place.contains("line") && place["line"].is_number() ? place["line"].get<int>() : 0;
}

// `ns::(anonymous namespace)::norm<float, 4>` is `ns::norm`.
std::string without_arguments(std::string name) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(kAnonymous)) != std::string::npos;) name.erase(at, kAnonymous.size());
  return name.substr(0, name.find_first_of("<(["));
}

std::string_view last_word(std::string_view name) { return name.substr(name.find_last_of(":.") + 1); }

bool lies_in(const Kernel& kernel, int line) {
  return std::ranges::any_of(kernel.spans, [&](const Span& span) { return span.holds(line); });
}

Json no_totals() {
  return {{"kernels", 0}, {"proved", 0}, {"safe", 0}, {"refuted", 0}, {"undecided", 0}, {"uncovered", 0}};
}

void count_in(Json& totals, const std::string& kind) {
  if (totals.is_null()) totals = no_totals();
  for (const std::string& key : {std::string("kernels"), kind}) totals[key] = totals[key].get<int>() + 1;
}

}  // namespace

std::string source_below(const fs::path& top, const fs::path& file) {
  if (file.empty()) return "";
  std::error_code unreadable;
  const fs::path given = fs::absolute(file, unreadable).lexically_normal();
  const fs::path real_top = fs::weakly_canonical(top, unreadable);
  const fs::path real = fs::weakly_canonical(given, unreadable);
  if (is_within(real, real_top)) return real.lexically_relative(real_top);
  for (const fs::path& folder : {top, real_top}) {
    if (is_within(given, folder)) return given.lexically_relative(folder);
  }
  return "";
}

Tally::Tally(fs::path top, Inventory inventory) : top_(std::move(top)), inventory_(std::move(inventory)) {
  for (const Kernel& kernel : inventory_.kernels) rows_.emplace(kernel.file, Row{kernel});
}

void Tally::exclude_task(const fs::path& task) {
  const std::string file = source_below(top_, task);
  if (!file.empty() && tasks_.insert(file).second) rows_.erase(file);
}

// What lies beside a task in a folder of tests was written for it.
bool Tally::is_tasks_own(const std::string& file) const {
  const auto is_beside = [&](const fs::path& task) { return is_within(top_ / file, (top_ / task).parent_path()); };
  return tasks_.contains(file) || (!left_out_as(top_, file).empty() && std::ranges::any_of(tasks_, is_beside));
}

Tally::Row* Tally::row_at(const std::string& file, int line) {
  for (auto [row, end] = rows_.equal_range(file); row != end; ++row) {
    if (lies_in(row->second.kernel, line)) return &row->second;
  }
  return nullptr;
}

Tally::Row* Tally::row_launched(const Json& launch, const std::string& file) {
  const std::string name = without_arguments(text_at(launch, "kernel"));
  const int line = line_at(launch);
  std::vector<Row*> namesakes;
  for (auto [row, end] = rows_.equal_range(file); row != end; ++row) {
    if (last_word(row->second.kernel.name) == last_word(name)) namesakes.push_back(&row->second);
  }
  for (Row* row : namesakes) {
    if (lies_in(row->kernel, line)) return row;
  }
  // Lines move between releases, and a kernel in a string may have those of a copy.
  for (Row* row : namesakes) {
    if (namesakes.size() == 1 || row->kernel.name == name) return row;
  }
  // A macro or a decorator may have named it.
  if (Row* row = row_at(file, line); row != nullptr && namesakes.empty()) return row;
  if (std::error_code unreadable; !namesakes.empty() || !fs::exists(top_ / file, unreadable)) return nullptr;
  const std::string language = text_at(launch, "language");
  const Definition missed{name,
                          !language.empty()       ? language
                          : file.ends_with(".py") ? "triton"
                                                  : "cuda",
                          line,
                          {{line, line}}};
  return &rows_.emplace(file, Row{{missed, file}})->second;
}

// The kernels whose text a finding points into. If it points elsewhere, as into a device function, it may be any.
// So it may for a wrong or missing output, which shows in the last kernel wherever it began.
std::set<Tally::Row*> Tally::at_fault(const Json& result, const std::set<Row*>& launched, bool launches_others,
                                      const SourceOf& source_of) {
  std::set<Row*> blamed;
  bool is_in_library = false;
  for (const Json& finding : result.value("findings", Json::array())) {
    const std::string kind = text_at(finding, "kind");
    if (!launches_others && (kind == "wrong-value" || kind == "unwritten-output")) return launched;
    const std::string file = source_of(finding);
    is_in_library |= !file.empty() && !is_tasks_own(file);
    Row* row = row_at(file, line_at(finding));
    for (const Json& access : finding.value("/witness/accesses"_json_pointer, Json::array())) {
      if (!launched.contains(row) && text_at(access, "file") == text_at(finding, "file")) {
        row = row_at(file, line_at(access));
      }
    }
    if (launched.contains(row)) blamed.insert(row);
  }
  return !blamed.empty() || (launches_others && !is_in_library) ? blamed : launched;
}

bool Tally::add(const Json& result, const SourceOf& source_of) {
  const std::string verdict = text_at(result, "verdict");
  std::set<Row*> launched;
  bool launches_others = false;
  for (const Json& launch : result.value("launches", Json::array())) {
    const Json grid = launch.value("grid", Json::array());
    if (std::ranges::any_of(grid, [](const Json& extent) { return extent == 0; })) continue;
    const std::string file = source_of(launch);
    Row* row = file.empty() || is_tasks_own(file) ? nullptr : row_launched(launch, file);
    launches_others |= row == nullptr;
    if (row != nullptr) launched.insert(row);
  }
  if (const Json problem = result.value("problem", Json()); problem.is_object() && rank_of(verdict) > rank_of("safe")) {
    if (Row* row = row_at(source_of(problem), line_at(problem))) launched.insert(row);
  }
  const std::set<Row*> blamed =
      verdict == "refuted" ? at_fault(result, launched, launches_others, source_of) : launched;
  const std::string id = text_at(result, result.contains("id") ? "id" : "name");
  for (Row* row : launched) {
    if (std::ranges::count(row->tasks, id) == 0) row->tasks.push_back(id);
    const std::size_t rank = rank_of(blamed.contains(row) ? verdict : "unknown");
    row->rank = std::min(row->rank.value_or(rank), rank);
  }
  return !launched.empty();
}

Json Tally::to_json(const std::string& library) const {
  std::vector<const Row*> rows;
  rows.reserve(rows_.size());
  for (const auto& [file, row] : rows_) rows.push_back(&row);
  std::ranges::stable_sort(rows, {}, [](const Row* row) { return std::tie(row->kernel.file, row->kernel.line); });

  Json totals = no_totals();
  Json by_language = {{"triton", no_totals()}, {"cuda", no_totals()}};
  Json kernels = Json::array();
  for (const Row* row : rows) {
    const std::string verdict(row->rank ? kByRank.at(*row->rank) : "");
    const std::string kind = !row->rank ? "uncovered" : *row->rank <= rank_of("safe") ? verdict : "undecided";
    count_in(totals, kind);
    count_in(by_language[row->kernel.language], kind);
    kernels.push_back({{"name", row->kernel.name},
                       {"file", row->kernel.file},
                       {"line", row->kernel.line},
                       {"language", row->kernel.language},
                       {"tasks", row->tasks},
                       {"verdict", verdict.empty() ? Json() : Json(verdict)}});
  }
  Json unreadable = Json::array();
  for (const Unreadable& file : inventory_.unreadable) {
    unreadable.push_back(
        {{"file", file.file}, {"line", file.line > 0 ? Json(file.line) : Json()}, {"reason", file.reason}});
  }
  Json left_out = Json::array();
  for (const auto& [path, count] : inventory_.left_out) left_out.push_back({{"path", path}, {"kernels", count}});
  return {{"library", library},
          {"totals", totals},
          {"by_language", by_language},
          {"kernels", kernels},
          {"device_functions", inventory_.device_functions},
          {"left_out", left_out},
          {"unreadable", unreadable}};
}

}  // namespace lark::scan
