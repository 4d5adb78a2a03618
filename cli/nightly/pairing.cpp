// Pairs tasks in passes, from the surest rule to the loosest.
#include "cli/nightly/pairing.h"

#include <algorithm>
#include <functional>
#include <map>

#include "cli/nightly/narrowing.h"

namespace lark {
namespace {

using SizeTest = bool (*)(const nlohmann::json& was, const nlohmann::json& now);

bool is_equal_size(const nlohmann::json& was, const nlohmann::json& now) { return was == now; }
bool is_covered_size(const nlohmann::json& was, const nlohmann::json& now) { return size_covers(now, was); }
bool is_related_size(const nlohmann::json& was, const nlohmann::json& now) {
  return was == now || is_size_range(was) || is_size_range(now);
}

// A task that failed to load lacks its default sizes, so only those that both have count.
bool is_same_setting(const TaskRecord& was, const TaskRecord& now, SizeTest test) {
  const auto agree = [](const std::string& a, const std::string& b) { return a == b || a.empty() || b.empty(); };
  for (const auto& [name, size] : was.sizes.items()) {
    if (now.sizes.contains(name) && !test(size, now.sizes.at(name))) return false;
  }
  return agree(was.device, now.device) && agree(was.library, now.library);
}

class Pairing {
 public:
  Pairing(const std::vector<TaskRecord>& earlier, const std::vector<TaskRecord>& now)
      : positions(earlier.size()), earlier_(earlier), now_(now), is_taken_(now.size()) {}

  // Among tasks with the same key, unless that is empty. Without a test, sizes do not matter.
  void pass(const std::function<std::string(const TaskRecord&)>& key_of, SizeTest test, bool may_share = false) {
    std::map<std::string, std::vector<std::size_t>> candidates;
    for (std::size_t i = 0; i < now_.size(); ++i) {
      if (may_share ? has_range(now_[i]) : !is_taken_[i]) candidates[key_of(now_[i])].push_back(i);
    }
    candidates.erase("");
    for (std::size_t i = 0; i < earlier_.size(); ++i) {
      if (positions[i]) continue;
      std::vector<std::size_t>& free = candidates[key_of(earlier_[i])];
      const auto found = std::ranges::find_if(
          free, [&](std::size_t at) { return test == nullptr || is_same_setting(earlier_[i], now_[at], test); });
      if (found == free.end()) continue;
      positions[i] = *found;
      is_taken_[*found] = true;
      if (!may_share) free.erase(found);
    }
  }

  std::vector<std::optional<std::size_t>> positions;

 private:
  static bool has_range(const TaskRecord& task) {
    return std::any_of(task.sizes.begin(), task.sizes.end(), is_size_range);
  }

  const std::vector<TaskRecord>& earlier_;
  const std::vector<TaskRecord>& now_;
  std::vector<bool> is_taken_;
};

}  // namespace

std::vector<std::optional<std::size_t>> pair_tasks(const std::vector<TaskRecord>& earlier,
                                                   const std::vector<TaskRecord>& now) {
  const auto name_and_path = [](const TaskRecord& task) { return task.name + '\0' + task.path; };
  Pairing pairing(earlier, now);
  pairing.pass(&TaskRecord::id, nullptr);
  pairing.pass(name_and_path, is_equal_size);
  pairing.pass(&TaskRecord::name, is_equal_size);
  pairing.pass(&TaskRecord::path, is_equal_size);
  pairing.pass(name_and_path, is_covered_size, true);
  pairing.pass(name_and_path, is_related_size);
  pairing.pass(&TaskRecord::name, is_related_size);
  return pairing.positions;
}

}  // namespace lark
