// A history is `baselines/v1/HASH.json` among the results: a results document with few keys.
#include "cli/nightly/history.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "cli/nightly/file_lock.h"
#include "cli/nightly/stored_results.h"
#include "common/hash.h"
#include "common/text.h"

namespace lark {
namespace {

constexpr std::chrono::days kHistoryLife{365};

void remove_old_histories(const fs::path& folder) {
  for (const auto& entry : fs::directory_iterator(folder)) {
    std::error_code gone;
    const auto written = entry.last_write_time(gone);
    if (gone || entry.path().extension() != ".json") continue;
    if (fs::file_time_type::clock::now() - written > kHistoryLife) fs::remove(entry.path(), gone);
  }
}

Document results_or_none(const fs::path& file) try {
  return read_results(file).at("results");
} catch (const InputError&) {
  return Document::array();
}

}  // namespace

History::History(const fs::path& result_cache, const std::vector<std::string>& paths, const std::string& device) {
  std::set<std::string> real;
  for (const std::string& path : paths) {
    std::error_code unreadable;
    const fs::path found = fs::canonical(path, unreadable);
    real.insert(unreadable ? fs::absolute(path, unreadable).lexically_normal() : found);
  }
  std::string identity = device;
  for (const std::string& path : real) identity += '\0' + path;
  file_ = result_cache / "baselines/v1" / (sha256(identity).substr(0, 32) + ".json");
}

std::optional<Baseline> History::last() const {
  if (std::error_code unreadable; !fs::exists(file_, unreadable)) return std::nullopt;
  Baseline baseline = read_baseline(file_);
  baseline.source = "last";
  return baseline;
}

void History::record(const Document& document, const NameFilter& filter) const {
  Document results = Document::array();
  std::set<std::string> renewed;
  for (const Document& result : document.at("results")) {
    if (was_cut_short(result)) continue;
    results.push_back(abridged_result(result));
    renewed.insert(text_at(result, "id"));
  }
  if (results.empty()) return;
  // A suite that could not be read is one such result, and its tasks are not gone.
  const bool is_complete = results.size() == document.at("results").size();

  const fs::path folder = file_.parent_path();
  fs::create_directories(folder);
  FileLock lock(folder / "lock");
  lock.wait_alone();
  for (const Document& result : results_or_none(file_)) {
    const bool is_gone = is_complete && filter.selects(text_at(result, "name"));
    if (!is_gone && !renewed.contains(text_at(result, "id"))) results.push_back(result);
  }
  const Document stored = {{"schema", 1}, {"run", document.at("run")}, {"results", results}};
  write_file(folder / "partial", stored.dump(-1, ' ', false, Document::error_handler_t::replace));
  fs::rename(folder / "partial", file_);
  remove_old_histories(folder);
}

}  // namespace lark
