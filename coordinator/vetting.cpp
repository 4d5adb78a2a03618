// Refuses what would crash the task graph or confuse the store, and strips from outcomes what their sender cannot know.
#include "coordinator/vetting.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "coordinator/pools.h"
#include "coordinator/refusal.h"
#include "coordinator/task_graph.h"

namespace lark {
namespace {

constexpr std::size_t kLongestName = 200;
constexpr int kHighestPriority = 100;

void require(bool holds, const std::string& message) {
  if (!holds) throw RefusedRequest(pb::BAD_REQUEST, message);
}

void vet_name(const std::string& name, std::string_view what) {
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  if (!name.empty() && name.size() <= kLongestName && std::ranges::none_of(name, is_control)) return;
  throw RefusedRequest(pb::BAD_REQUEST,
                       fmt::format("{} must have 1 to {} bytes, and no control character", what, kLongestName));
}

bool is_range(const pb::SizeRange& range) {
  std::int64_t width = 0;
  return range.step() > 0 && !__builtin_sub_overflow(range.high(), range.low(), &width) && width >= 0;
}

double amount_or_zero(double amount) { return std::isfinite(amount) && amount > 0 ? amount : 0; }

bool only_lean_can_say(const pb::Outcome& outcome) {
  return outcome.has_translation() || outcome.has_segments() || outcome.has_receipt() || outcome.has_acceptance() ||
         outcome.has_replay() || outcome.has_answer();
}

// Agents from before `Outcome.agents` name their blobs alone.
void bring_up_to_date(pb::Outcome& outcome) {
  pb::AgentOutput output;
  if (outcome.has_hints()) output.mutable_hints()->set_blob(outcome.hints());
  for (const std::string& blob : outcome.proofs().blobs()) output.mutable_scripted()->add_segments()->set_blob(blob);
  if (outcome.has_hints() || outcome.has_proofs()) *outcome.mutable_agents() = std::move(output);
}

}  // namespace

void vet(const pb::Submit& submit) {
  vet_name(submit.run(), "a run's name");
  require(submit.priority() >= -kHighestPriority && submit.priority() <= kHighestPriority,
          fmt::format("a priority must be from -{0} to {0}", kHighestPriority));
  for (const auto& [index, task] : submit.tasks()) {
    require(task.timeout_seconds() >= 0, fmt::format("task {} has a time limit of {}", index, task.timeout_seconds()));
    require(task.ranges().empty() || task.searches().empty(),
            fmt::format("task {} has both ranges and searches", index));
    require(std::ranges::all_of(task.ranges(), is_range) && std::ranges::all_of(task.searches(), is_range),
            fmt::format("task {} has a malformed range", index));
  }
}

void vet(const pb::Take& take) {
  vet_name(take.worker(), "a worker's name");
  if (!take.incarnation().empty()) vet_name(take.incarnation(), "an incarnation");
  require(pb::Role_IsValid(take.role()), "it does not know this role");
}

pb::Outcome vetted(pb::Outcome outcome, pb::Queue queue, pb::Job::Kind kind) {
  outcome.set_seconds(amount_or_zero(outcome.seconds()));
  if (outcome.has_usage()) {
    outcome.mutable_usage()->set_dollars(amount_or_zero(outcome.usage().dollars()));
    outcome.mutable_usage()->set_seconds(amount_or_zero(outcome.usage().seconds()));
  }
  if (outcome.has_fault() || outcome.has_handed_back()) return outcome;
  bring_up_to_date(outcome);
  const bool is_agent = pool_of(queue) != kLeanPool;
  if (!outcome_fits(kind, outcome) || (is_agent && only_lean_can_say(outcome))) {
    outcome.set_fault("the worker's answer does not fit the job");
  }
  if (!is_agent) return outcome;
  outcome.clear_toolchain();
  outcome.clear_description();
  outcome.clear_certificate();
  if (outcome.has_problem()) {
    outcome.mutable_problem()->set_verdict(pb::UNKNOWN);
    outcome.mutable_problem()->clear_repeatable();
  }
  return outcome;
}

}  // namespace lark
