// The steps of one task, and what is cached of each.
#include "coordinator/task_graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "common/hash.h"
#include "common/problem.h"

namespace lark {
namespace {

constexpr int kMaxPlans = 5;

// The cache holds three things, each keyed by the toolchain and by the very text that Lean read: a variant's
// acceptance, a segment's receipt, and a variant's failure under one plan.
class Transition {
 public:
  Transition(pb::TaskState& state, const pb::Job& job, const pb::Outcome& outcome, Cache& cache)
      : state_(state), result_(*state.mutable_result()), job_(job), outcome_(outcome), cache_(cache) {}

  NextJobs run() {
    if (outcome_.has_description()) *result_.mutable_description() = outcome_.description();
    if (outcome_.has_problem()) failed();
    if (outcome_.has_translation()) translated();
    if (outcome_.has_cuts()) planned();
    if (outcome_.has_rejection()) plan_rejected();
    if (outcome_.has_segments()) plan_checked();
    if (outcome_.has_receipt()) segment_checked();
    if (outcome_.has_acceptance()) composed();
    return next_;
  }

 private:
  pb::Variant& variant() { return *result_.mutable_variants(static_cast<int>(job_.variant())); }
  std::string failure_subject() { return "failure " + variant().text() + variant().cuts(); }

  std::string key_of(const std::string& subject) const { return sha256(state_.toolchain() + " " + subject); }

  template <typename Message>
  std::optional<Message> recall(const std::string& subject) {
    const auto bytes = state_.task().no_cache() ? std::nullopt : cache_.get(key_of(subject));
    Message message;
    if (!bytes || !message.ParseFromString(*bytes)) return std::nullopt;
    return message;
  }

  void remember(const std::string& subject, const google::protobuf::MessageLite& answer) {
    if (outcome_.toolchain() == state_.toolchain()) cache_.put(key_of(subject), answer.SerializeAsString());
  }

  void add_job(pb::Job::Kind kind, std::uint32_t variant, std::uint32_t segment = 0) {
    pb::Job& job = next_.jobs.emplace_back();
    job.set_task(job_.task());
    job.set_kind(kind);
    job.set_variant(variant);
    job.set_segment(segment);
  }

  void stop(const pb::Problem& problem) {
    const bool kept = problem.verdict() == pb::ERROR || problem.verdict() == pb::UNSUPPORTED;
    result_.set_verdict(kept ? problem.verdict() : pb::UNKNOWN);
    *result_.mutable_problem() = problem;
    if (job_.kind() != pb::Job::TRANSLATE) result_.mutable_problem()->set_variant(variant().label());
    next_.finished = true;
  }

  void conclude_if_all_accepted() {
    const auto& variants = result_.variants();
    if (!std::ranges::all_of(variants, &pb::Variant::has_acceptance)) return;
    const auto proved = [](const pb::Variant& variant) { return variant.acceptance().verdict() == pb::PROVED; };
    result_.set_verdict(std::ranges::all_of(variants, proved) ? pb::PROVED : pb::SAFE);
    result_.set_cached(std::ranges::all_of(variants, &pb::Variant::cached));
    next_.finished = true;
  }

  void failed() {
    const bool from_checker = job_.kind() == pb::Job::CHECK_PLAN || job_.kind() == pb::Job::SEGMENT;
    if (from_checker && outcome_.problem().repeatable()) remember(failure_subject(), outcome_.problem());
    stop(outcome_.problem());
  }

  void translated() {
    if (outcome_.translation().variants().empty()) return stop(make_problem(pb::ERROR, "capture recorded nothing"));
    if (state_.task().trust_kernel_only()) {
      return stop(make_problem(pb::UNKNOWN,
                               "--trust kernel allows only Lean's three standard axioms, but LARK proves by native "
                               "evaluation, which also trusts Lean's compiler"));
    }
    state_.set_toolchain(outcome_.toolchain());
    for (const pb::Variant& translated : outcome_.translation().variants()) {
      pb::Variant& added = *result_.add_variants();
      added.set_label(translated.label());
      added.set_text(translated.text());
      added.set_has_reference(translated.has_reference());
      *added.mutable_steps() = translated.steps();
      if (const auto acceptance = recall<pb::Acceptance>("acceptance " + added.text())) {
        *added.mutable_acceptance() = *acceptance;
        added.set_cached(true);
      } else {
        add_job(pb::Job::PLAN, result_.variants_size() - 1);
      }
    }
    conclude_if_all_accepted();
  }

  void planned() {
    variant().set_cuts(outcome_.cuts());
    if (const auto problem = recall<pb::Problem>(failure_subject())) {
      result_.set_cached(true);
      return stop(*problem);
    }
    add_job(pb::Job::CHECK_PLAN, job_.variant());
  }

  void plan_rejected() {
    pb::Rejection& rejection = *variant().add_rejections();
    rejection.set_cuts(variant().cuts());
    rejection.set_reason(outcome_.rejection());
    if (variant().rejections_size() < kMaxPlans) return add_job(pb::Job::PLAN, job_.variant());
    stop(make_problem(pb::UNKNOWN, fmt::format("Lean rejected {} plans; the last: {}", kMaxPlans, rejection.reason())));
  }

  void plan_checked() {
    *variant().mutable_segments() = outcome_.segments().blobs();
    for (int i = 0; i < variant().segments_size(); ++i) {
      if (const auto receipt = recall<pb::Receipt>("receipt " + variant().segments(i))) {
        *variant().add_receipts() = *receipt;
      } else {
        add_job(pb::Job::SEGMENT, job_.variant(), i);
      }
    }
    variant().set_open_segments(next_.jobs.size());
    if (next_.jobs.empty()) add_job(pb::Job::COMPOSE, job_.variant());
  }

  void segment_checked() {
    remember("receipt " + outcome_.receipt().segment(), outcome_.receipt());
    *variant().add_receipts() = outcome_.receipt();
    variant().set_open_segments(variant().open_segments() - 1);
    if (variant().open_segments() == 0) add_job(pb::Job::COMPOSE, job_.variant());
  }

  void composed() {
    if (outcome_.acceptance().verdict() != (variant().has_reference() ? pb::PROVED : pb::SAFE)) {
      return stop(make_problem(pb::UNKNOWN, "the gate and the reader disagree on whether the task has a reference"));
    }
    remember("acceptance " + variant().text(), outcome_.acceptance());
    *variant().mutable_acceptance() = outcome_.acceptance();
    conclude_if_all_accepted();
  }

  pb::TaskState& state_;
  pb::Result& result_;
  const pb::Job& job_;
  const pb::Outcome& outcome_;
  Cache& cache_;
  NextJobs next_;
};

}  // namespace

bool outcome_fits(pb::Job::Kind kind, const pb::Outcome& outcome) {
  if (outcome.has_problem()) return true;
  switch (kind) {
    case pb::Job::TRANSLATE:
      return outcome.has_translation();
    case pb::Job::PLAN:
      return outcome.has_cuts();
    case pb::Job::CHECK_PLAN:
      return outcome.has_segments() || outcome.has_rejection();
    case pb::Job::SEGMENT:
      return outcome.has_receipt();
    case pb::Job::COMPOSE:
      return outcome.has_acceptance();
    default:
      return false;
  }
}

NextJobs advance(pb::TaskState& state, const pb::Job& job, const pb::Outcome& outcome, Cache& cache) {
  return Transition(state, job, outcome, cache).run();
}

std::string stage_of(const pb::TaskState& state, const pb::Job& job) {
  if (job.kind() == pb::Job::TRANSLATE) return "capturing";
  const int variants = state.result().variants_size();
  const int segments = state.result().variants(static_cast<int>(job.variant())).segments_size();
  std::string stage = job.kind() == pb::Job::COMPOSE ? "composing" : "planning";
  if (job.kind() == pb::Job::CHECK_PLAN) stage = "checking the plan";
  if (job.kind() == pb::Job::SEGMENT) stage = fmt::format("checking segment {} of {}", job.segment() + 1, segments);
  return variants == 1 ? stage : fmt::format("{} (config {} of {})", stage, job.variant() + 1, variants);
}

}  // namespace lark
