// Hands each job to its code.
#include "lean_worker/lean_worker.h"

#include <csignal>

#include "common/problem.h"
#include "lean_worker/lean_jobs.h"
#include "lean_worker/query_job.h"
#include "lean_worker/reason_jobs.h"

namespace lark {

LeanWorker::LeanWorker(const Config& config)
    : config_(config),
      toolchain_(config.lean_build),
      packages_(Toolchain::prefix()),
      sandbox_(config.no_sandbox ? nullptr : std::make_unique<Sandbox>(config)),
      capture_(config_, sandbox_.get()) {}

pb::Outcome LeanWorker::dispatch(const pb::Assignment& assignment, JobContext& context) {
  Workspace workspace(assignment, context, sandbox_.get());
  const bool reasons = assignment.job().route() == pb::REASON;
  try {
    switch (assignment.job().kind()) {
      case pb::Job::TRANSLATE:
      case pb::Job::SAMPLE:
        return run_translate_job(workspace, capture_, config_);
      case pb::Job::CHECK_PLAN:
        return run_check_plan_job(workspace, toolchain_);
      case pb::Job::GOALS:
        return run_goals_job(workspace, toolchain_);
      case pb::Job::SEGMENT:
        return reasons ? check_proofs(workspace, toolchain_) : run_segment_job(workspace, toolchain_);
      case pb::Job::COMPOSE:
        return reasons ? compose_proofs(workspace, toolchain_) : run_compose_job(workspace, toolchain_);
      case pb::Job::QUERY:
        return run_query_job(workspace, toolchain_);
      case pb::Job::REPLAY:
        return run_replay_job(workspace, toolchain_);
      case pb::Job::REPRODUCE:
        return run_reproduce_job(workspace, config_);
      default:
        throw std::runtime_error("a Lean worker cannot do this kind of job");
    }
  } catch (const JobStopped& stopped) {
    return outcome_of(stopped.problem);
  }
}

void LeanWorker::check_program() const {
  if (sandbox_) sandbox_->check_program();
}

// A worker that is stopping hands its job back, at no cost to the task.
void LeanWorker::leave_if_replaced() const {
  if (sandbox_ && sandbox_->is_program_replaced()) std::raise(SIGTERM);
  check_program();
}

pb::Outcome LeanWorker::run(const pb::Assignment& assignment, JobContext& context) {
  leave_if_replaced();
  const std::string identity = toolchain_.identity();
  const std::string packages = environment();
  if (std::exchange(last_identity_, identity + packages) != identity + packages) capture_.stop();
  pb::Outcome outcome = dispatch(assignment, context);
  leave_if_replaced();
  if (toolchain_.identity() != identity) {
    capture_.stop();
    throw std::runtime_error("the Lean programs were rebuilt during the job");
  }
  outcome.set_toolchain(identity);
  if (outcome.has_reads() && environment() == packages) outcome.mutable_reads()->set_environment(packages);
  return outcome;
}

void run_lean_worker(const Config& config) {
  check_sandbox(config);
  LeanWorker worker(config);
  run_worker(
      config, pb::LEAN_WORKER,
      [&](const pb::Assignment& assignment, JobContext& context) { return worker.run(assignment, context); },
      {.toolchain = [&] { return worker.toolchain_identity(); }, .environment = [&] { return worker.environment(); }});
  worker.check_program();
}

}  // namespace lark
