// Swaps a task's launch for its searches, and back.
#include "coordinator/further_search.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "common/text.h"
#include "coordinator/range_search.h"

namespace lark {
namespace {

bool tells_of_a_limit(const std::string& note) {
  return note.starts_with("timeout") || note.starts_with("the farm gave up") ||
         note.starts_with("the search with Z3") || note.find("ran out of time") != std::string::npos;
}

std::optional<std::string> what_cut_the_search_short(const pb::TaskState& state) {
  if (state.result().seconds() >= state.task().timeout_seconds()) return "timeout: the time limit ended the search";
  if (state.launch().has_searched()) return state.launch().searched().reason();
  for (const auto& [axis, hint] : state.range().hints()) {
    if (tells_of_a_limit(hint.searched())) return hint.searched();
  }
  return std::nullopt;
}

std::string what_the_search_tried(const pb::TaskState& state) {
  const pb::RangeState& range = state.range();
  std::vector<std::string> notes = {"no counterexample was found at " + show_points(state.task(), range.passed())};
  const auto& at_a_point = range.undecided().problem().searched();
  notes.insert(notes.end(), at_a_point.begin(), at_a_point.end());
  for (const auto& [axis, hint] : range.hints()) {
    if (!hint.searched().empty()) notes.push_back(hint.searched());
  }
  return fmt::to_string(fmt::join(notes, "; "));
}

}  // namespace

bool wants_further_search(const pb::TaskState& state) {
  const pb::Result& result = state.result();
  const bool was_run = result.verdict() == pb::PROVED || result.verdict() == pb::SAFE ||
                       (result.verdict() == pb::UNKNOWN && !result.variants().empty());
  return was_run && !state.task().searches().empty() && !state.task().no_search() && !result.has_searched() &&
         !state.has_launch();
}

void begin_further_search(pb::TaskState& state) {
  pb::Result& result = *state.mutable_result();
  pb::Result& launch = *state.mutable_launch();
  launch.Swap(&result);
  result.mutable_jobs()->Swap(launch.mutable_jobs());
  result.set_seconds(launch.seconds());
  *state.mutable_task()->mutable_ranges() = state.task().searches();
  state.set_round(state.round() + 1);
  state.clear_reasoning();
  state.clear_held();
  state.clear_hunt_is_over();
  state.clear_agents();
}

void note_obstacle(pb::TaskState& state, const pb::Result& attempt, const pb::Point& point) {
  if (state.launch().has_searched()) return;
  const auto& notes = attempt.problem().searched();
  const auto limit = std::ranges::find_if(notes, tells_of_a_limit);
  const bool was_searched = attempt.verdict() == pb::UNKNOWN && !attempt.variants().empty();
  if (was_searched && limit == notes.end()) return;
  state.mutable_launch()->mutable_searched()->set_reason(
      fmt::format("{} (at {})", was_searched ? *limit : attempt.problem().message(), show_point(state.task(), point)));
}

void end_further_search(pb::TaskState& state) {
  pb::Result& result = *state.mutable_result();
  pb::Searched searched;
  *searched.mutable_ranges() = state.task().searches();
  if (state.range().has_failing()) {
    searched.set_outcome(pb::Searched::FOUND);
    searched.set_reason("the launch itself is " + lowercase(pb::Verdict_Name(state.launch().verdict())));
  } else {
    const auto obstacle = what_cut_the_search_short(state);
    searched.set_outcome(obstacle ? pb::Searched::INCOMPLETE : pb::Searched::NONE_FOUND);
    searched.set_reason(obstacle ? *obstacle : what_the_search_tried(state));
    pb::Result& launch = *state.mutable_launch();
    launch.mutable_jobs()->Swap(result.mutable_jobs());
    launch.set_seconds(result.seconds());
    result.Swap(&launch);
  }
  *result.mutable_searched() = searched;
  *state.mutable_task() = submitted_task(state);
  state.clear_launch();
}

pb::Task submitted_task(const pb::TaskState& state) {
  pb::Task task = state.task();
  if (state.has_launch()) task.clear_ranges();
  return task;
}

}  // namespace lark
