// Cuts a task by the estimated cost of its steps.
#include "agent_worker/builtin_agent.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace lark {
namespace {

// Before any segment of a cut task is checked, Lean runs the whole program once. Below this cost for each segment,
// that run and the extra jobs take longer than the other workers save.
constexpr double kSmallestWorthwhileCost = 2e7;

using Cuts = std::vector<std::string>;

double total_cost(const std::vector<pb::Step>& steps) {
  double total = 0;
  for (const pb::Step& step : steps) total += static_cast<double>(step.cost());
  return total;
}

Cuts cut(const std::vector<pb::Step>& steps, double target, bool across_grids) {
  Cuts cuts;
  std::size_t first = 0;  // the steps from here on are in no segment yet
  double cost = 0;
  bool has_launch = false;
  const auto close_before = [&](std::size_t end) {
    if (end > first) cuts.push_back(fmt::format("steps {} {}", first, end));
    first = end;
    cost = 0;
    has_launch = false;
  };
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const pb::Step& step = steps[i];
    const auto step_cost = static_cast<double>(step.cost());
    const auto pieces =
        static_cast<std::uint64_t>(std::min(std::ceil(step_cost / target), static_cast<double>(step.programs())));
    if (across_grids && step.is_launch() && pieces > 1) {
      close_before(i);
      const auto start_of = [&](std::uint64_t piece) {
        return piece * (step.programs() / pieces) + std::min(piece, step.programs() % pieces);
      };
      for (std::uint64_t piece = 0; piece < pieces; ++piece) {
        cuts.push_back(fmt::format("programs {} {} {}", i, start_of(piece), start_of(piece + 1)));
      }
      first = i + 1;
      continue;
    }
    if (step.is_launch() && has_launch && cost + step_cost > target) close_before(i);
    cost += step_cost;
    has_launch |= step.is_launch();
  }
  close_before(steps.size());
  return cuts;
}

Cuts whole(const PlanRequest& request) { return {fmt::format("steps 0 {}", request.steps.size())}; }

Cuts cut_within_limit(const PlanRequest& request, bool across_grids) {
  const double total = total_cost(request.steps);
  const double most = std::max(request.max_segments, 1U);
  auto target = static_cast<double>(request.segment_cost);
  if (request.segment_cost == 0) {
    if (request.lean_workers < 2) return whole(request);
    target = std::max(kSmallestWorthwhileCost, total / (2.0 * request.lean_workers));
  }
  // Rounding up in each launch can give more segments than allowed.
  target = std::max(target, total / most);
  while (target < total) {
    Cuts cuts = cut(request.steps, target, across_grids);
    if (static_cast<double>(cuts.size()) <= most) return cuts;
    target *= 1.25;
  }
  return whole(request);
}

}  // namespace

std::optional<std::string> BuiltinAgent::plan(const PlanRequest& request) {
  for (const Cuts& cuts : {cut_within_limit(request, true), cut_within_limit(request, false), whole(request)}) {
    std::string text = fmt::format("{}\n", fmt::join(cuts, "\n"));
    if (std::ranges::count(request.rejections, text, &pb::Rejection::cuts) == 0) return text;
  }
  return std::nullopt;
}

}  // namespace lark
