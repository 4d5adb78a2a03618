// Hands each outcome of the Reason route to its part, and says when the route has ended.
#include "coordinator/reasoning.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "common/problem.h"
#include "common/text.h"
#include "coordinator/agent_report.h"
#include "coordinator/dialogues.h"
#include "coordinator/segment_proofs.h"
#include "coordinator/segmentation.h"

namespace lark {
namespace {

void begin_variants(ReasonStep& step, const pb::Description& description,
                    const google::protobuf::RepeatedPtrField<pb::Variant>& variants) {
  *step.result().mutable_description() = description;
  if (variants.empty()) return step.give_up(make_problem(pb::UNKNOWN, "capture recorded nothing"));
  // Otherwise the result is to say who wrote which proof, and what is wrong with the file.
  const bool is_builtin_enough = step.uses_builtin() && !has_proof_file(step.state.task());
  for (const pb::Variant& translated : variants) {
    step.index = step.result().variants_size();
    pb::Variant& added = *step.result().add_variants();
    added.set_label(translated.label());
    added.set_text(translated.text());
    added.set_placeless(translated.placeless());
    *added.mutable_places() = translated.places();
    added.set_has_reference(translated.has_reference());
    if (const auto acceptance = is_builtin_enough ? step.answers.recall_acceptance(pb::REASON, added) : std::nullopt) {
      *added.mutable_acceptance() = *acceptance;
    } else {
      begin_segmentation(step);
    }
  }
}

void take_in_problem(ReasonStep& step, const pb::Job& job, pb::Problem problem) {
  if (job.kind() == pb::Job::GOALS) return hints_refused(step, problem);
  if (job.kind() == pb::Job::SEGMENT && !problem.open_goals().empty()) {
    return segment_failed(step, static_cast<int>(job.segment()), problem);
  }
  if (job.kind() == pb::Job::TRANSLATE) {
    problem.set_message("the range cannot be captured as a whole: " + problem.message());
  }
  step.give_up(problem);
}

void take_in_outcome(ReasonStep& step, const pb::Job& job) {
  const pb::Outcome& outcome = step.outcome;
  if (job.kind() == pb::Job::CONVERSE) return model_spoke(step, job);
  if (job.kind() == pb::Job::QUERY) return query_answered(step, static_cast<int>(job.segment()));
  if (outcome.has_problem()) return take_in_problem(step, job, outcome.problem());
  if (outcome.has_translation()) return begin_variants(step, outcome.description(), outcome.translation().variants());
  if (outcome.has_segments()) return hints_lowered(step);
  if (outcome.has_receipt()) return segment_checked(step, static_cast<int>(job.segment()));
  if (outcome.has_acceptance()) return variant_composed(step);
  if (job.kind() == pb::Job::PROOFS) return scripts_written(step, job);

  if (outcome.agents().has_model()) step.agents().set_has_model(true);
  if (step.uses_builtin() || step.agents().has_model()) return hints_written(step);
  step.give_up(make_problem(pb::UNKNOWN, "--prover llm needs a model, and no agent worker of the farm has one"));
  step.result().set_verdict(pb::ERROR);
}

// Segments end in any order, and the report should not.
void sum_up_open_goals(ReasonStep& step) {
  pb::Problem& problem = *step.result().mutable_problem();
  auto& goals = *problem.mutable_open_goals();
  std::size_t all = 0;
  for (step.index = 0; step.index < step.result().variants_size(); ++step.index) {
    const pb::VariantState& progress = progress_to_report(step.agents(), step.index);
    all += progress.goals();
    for (const pb::SegmentState& segment : progress.segments()) {
      if (goals.empty()) problem.set_variant(step.variant().label());
      goals.MergeFrom(segment.open());
    }
  }
  const auto place = [](const pb::Goal& goal) {
    return std::tuple(goal.untried(), goal.file(), goal.line(), goal.name());
  };
  std::ranges::sort(goals, {}, place);
  const auto untried = std::ranges::count_if(goals, &pb::Goal::untried);
  problem.set_message(fmt::format("no proof was found for {} of {}{}", goals.size() - untried, count_of(all, "goal"),
                                  untried == 0 ? "" : fmt::format(", and {} more went untried", untried)));
  if (goals.empty()) return;
  problem.set_file(goals[0].file());
  problem.set_line(goals[0].line());
}

void end_reasoning(ReasonStep& step) {
  step.reasoning().set_status(pb::Reasoning::ENDED);
  if (std::ranges::all_of(step.result().variants(), &pb::Variant::has_acceptance)) {
    step.result().set_verdict(verdict_of_accepted(step.result()));
  } else {
    sum_up_open_goals(step);
  }
}

std::vector<pb::Job> jobs_of(ReasonStep& step) {
  pb::Reasoning& reasoning = step.reasoning();
  if (reasoning.status() != pb::Reasoning::ENDED) {
    reasoning.set_pending_jobs(reasoning.pending_jobs() + step.next.size());
    return step.next;
  }
  if (!step.result().has_problem()) return {};
  pb::Problem& problem = *step.result().mutable_problem();
  if (!step.agents().stop().empty()) problem.add_searched(step.agents().stop());
  problem.mutable_searched()->MergeFrom(step.agents().notes());
  return {};
}

}  // namespace

std::vector<pb::Job> begin_reasoning(pb::TaskState& state, Cache& cache) {
  ReasonStep step(state, pb::Outcome::default_instance(), cache);
  step.reasoning().set_status(pb::Reasoning::HOPEFUL);
  if (state.task().ranges().empty()) {
    begin_variants(step, state.result().description(), state.result().variants());
  } else {
    step.add_job(pb::Job::TRANSLATE);
  }
  return jobs_of(step);
}

std::vector<pb::Job> advance_reasoning(pb::TaskState& state, const pb::Job& job, const pb::Outcome& outcome,
                                       Cache& cache) {
  ReasonStep step(state, outcome, cache);
  step.index = static_cast<int>(job.variant());
  step.reasoning().set_pending_jobs(step.reasoning().pending_jobs() - 1);
  take_in_outcome(step, job);
  return jobs_of(step);
}

std::vector<pb::Job> resume_reasoning(pb::TaskState& state, bool may_spend_tokens, Cache& cache) {
  if (state.reasoning().status() == pb::Reasoning::ENDED) return {};
  ReasonStep step(state, pb::Outcome::default_instance(), cache);
  bool is_waiting = false;
  for (; step.index < step.result().variants_size(); ++step.index)
    is_waiting |= resume_dialogues(step, may_spend_tokens);
  const bool is_idle = !is_waiting && step.next.empty() && step.reasoning().pending_jobs() == 0;
  if (is_idle && step.reasoning().status() != pb::Reasoning::ENDED) end_reasoning(step);
  return jobs_of(step);
}

}  // namespace lark
