// A scheduler with scripted workers and no socket.
#pragma once

#include <gmock/gmock.h>
#include <spdlog/spdlog.h>

#include "common/problem.h"
#include "common/worker.h"
#include "coordinator/scheduler.h"
#include "tests/farm/memory_store.h"

namespace lark {

constexpr double kLease = 30;

class ScriptedFarm : public testing::Test {
 protected:
  ScriptedFarm() {
    spdlog::set_level(spdlog::level::off);
    task.set_timeout_seconds(100);
    task.set_max_cost(1000);
  }

  void submit(std::uint32_t count = 1) {
    pb::Submit request;
    request.set_run(run += "+");
    for (std::uint32_t i = 0; i < count; ++i) (*request.mutable_tasks())[i] = task;
    scheduler.submit(request);
  }

  void add_range(const std::string& name, std::int64_t low, std::int64_t high, std::int64_t step = 1) {
    pb::SizeRange& range = *task.add_ranges();
    range.set_name(name);
    range.set_low(low);
    range.set_high(high);
    range.set_step(step);
  }

  // A worker whose name starts with "agent" is an agent worker, and "agent with a model" takes the dialogues.
  std::optional<pb::Assignment> take(const std::string& worker) {
    pb::Take request;
    request.set_role(worker.starts_with("agent") ? pb::AGENT_WORKER : pb::LEAN_WORKER);
    request.set_worker(worker);
    request.set_dialogues(worker == "agent with a model");
    if (request.role() == pb::LEAN_WORKER && !environment.empty()) {
      request.set_toolchain(toolchain);
      request.set_environment(environment);
    }
    scheduler.greet(request);
    return scheduler.take(request);
  }

  // What a worker answers about a correct task.
  pb::Outcome success(const pb::Assignment& assignment) const {
    pb::Outcome outcome;
    outcome.set_toolchain(toolchain);
    const pb::Job& job = assignment.job();
    if (job.kind() == pb::Job::TRANSLATE || job.kind() == pb::Job::SAMPLE) {
      if (!environment.empty()) outcome.mutable_reads()->set_environment(environment);
      pb::Translation& translation = *outcome.mutable_translation();
      for (const std::string& text : texts) {
        pb::Variant& variant = *translation.add_variants();
        variant.set_label("config " + text);
        variant.set_text(job.has_point() ? text + job.point().SerializeAsString() : text);
        variant.set_cost(cost);
        variant.set_has_open_integers(has_open_integers);
        variant.set_has_reference(has_reference);
      }
    } else if (job.kind() == pb::Job::PLAN) {
      outcome.set_cuts(cuts);
    } else if (job.kind() == pb::Job::HINTS) {
      outcome.mutable_agents()->mutable_hints()->set_blob("hints");
    } else if (job.kind() == pb::Job::GOALS && !has_rules) {
      *outcome.mutable_problem() = make_problem(pb::UNKNOWN, "no rule");
    } else if (job.kind() == pb::Job::PROOFS) {
      for (const std::string& segment : assignment.variant().segments()) {
        outcome.mutable_agents()->mutable_scripted()->add_segments()->set_blob(segment);
      }
    } else if (job.kind() == pb::Job::CHECK_PLAN || job.kind() == pb::Job::GOALS) {
      pb::Segments& segments = *outcome.mutable_segments();
      segments.add_blobs("shared segment");
      segments.add_blobs("segment of " + assignment.variant().text());
      *segments.mutable_subjects() = segments.blobs();
      segments.set_goals(2);
    } else if (job.kind() == pb::Job::SEGMENT) {
      outcome.mutable_receipt()->set_segment(assignment.variant().segments(static_cast<int>(job.segment())));
    } else if (job.kind() == pb::Job::REPLAY) {
      outcome.mutable_replay()->set_message("nothing failed");
    } else if (job.kind() == pb::Job::SEARCH) {
      outcome.mutable_candidates()->set_searched("Z3 looked");
    } else if (job.kind() == pb::Job::SEARCH_SIZES) {
      outcome.mutable_size_hint();
    } else if (job.kind() == pb::Job::REPRODUCE) {
      outcome.mutable_reproducers()->add_texts("a reproducer");
    } else {
      EXPECT_EQ(assignment.variant().receipts_size(), 2);
      outcome.mutable_acceptance()->set_verdict(has_reference ? pb::PROVED : pb::SAFE);
      outcome.mutable_acceptance()->set_route(job.route());
    }
    return outcome;
  }

  using Script = std::function<void(const pb::Assignment&, pb::Outcome&)>;

  static Script answer(pb::Job::Kind kind, const pb::Outcome& answer) {
    return [=](const pb::Assignment& assignment, pb::Outcome& outcome) {
      if (assignment.job().kind() != kind) return;
      outcome = answer;
      outcome.set_toolchain(kToolchain);
    };
  }

  // Does jobs until none is left, and returns their kinds. The script may change any outcome.
  std::vector<std::string> drain(const Script& script = {}) {
    std::vector<std::string> kinds;
    for (;;) {
      auto assignment = take("agent");
      if (!assignment) assignment = take("lean");
      if (!assignment) return kinds;
      pb::Outcome outcome = success(*assignment);
      if (script) script(*assignment, outcome);
      scheduler.finish(assignment->lease(), outcome);
      kinds.push_back(name_of(assignment->job().kind()));
    }
  }

  std::vector<pb::Result> results() {
    std::vector<pb::Result> results;
    for (const pb::Event& event : store.events(run, 0)) {
      if (event.has_result()) results.push_back(event.result());
    }
    return results;
  }

  pb::Result result() {
    EXPECT_EQ(results().size(), 1U);
    return results().at(0);
  }

  static pb::Outcome failed_obligation() {
    pb::Problem problem = make_problem(pb::UNKNOWN, "cell 3 differs", "kernel.py", 7);
    problem.set_repeatable(true);
    return outcome_of(problem);
  }

  static constexpr const char* kToolchain = "toolchain";
  MemoryStore store;
  Scheduler scheduler{store, store, {kLease, 3}};
  pb::Task task;
  std::string run = "run";
  std::string toolchain = kToolchain;
  std::string environment;  // with none, no whole result is kept
  std::vector<std::string> texts = {"a"};
  std::string cuts = "steps 0 1\n";
  bool has_reference = true;
  bool has_open_integers = false;
  bool has_rules = false;  // whether the Reason route gets as far as goals
  std::uint64_t cost = 10;
};

}  // namespace lark
