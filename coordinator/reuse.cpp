// Keys start from the whole task and leave out what is known not to matter. So a new field can only make them differ.
#include "coordinator/reuse.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "common/hash.h"
#include "coordinator/answers.h"
#include "coordinator/sharing.h"
#include "coordinator/task_graph.h"

namespace lark {
namespace {

constexpr std::string_view kBeforeAnyCapture = "none";

std::string key_of_task(const pb::Reuse& reuse, const std::string& digest) {
  return sha256(fmt::format("task 1 {} {} {}", digest, reuse.reads().environment(), reuse.toolchain()));
}

bool is_decided(pb::Verdict verdict) { return verdict == pb::PROVED || verdict == pb::SAFE || verdict == pb::REFUTED; }

// A model may decide what stayed open without one.
bool is_final(const pb::TaskState& state, const pb::Result& result) {
  return is_decided(result.verdict()) || !uses_model(state);
}

std::optional<pb::KeptResult> kept_under(const pb::TaskState& state, const std::string& digest, Cache& cache) {
  const auto bytes = digest.empty() ? std::nullopt : cache.get(key_of_task(state.reuse(), digest));
  pb::KeptResult kept;
  if (!bytes || !kept.ParseFromString(*bytes) || !kept.has_result() || !is_final(state, kept.result())) {
    return std::nullopt;
  }
  return kept;
}

bool is_capture(const pb::Job& job) { return job.kind() == pb::Job::TRANSLATE || job.kind() == pb::Job::SAMPLE; }

// Z3 stops at the end of its time, and reports what it has. Each config has its share.
bool ended_in_time(const pb::Assignment& search, double seconds) {
  int configs = 1;
  for (const auto& [size, texts] : search.question().samples()) configs = std::max(configs, texts.blobs_size());
  return seconds < std::min(search.task().search_seconds(), search.seconds_left() / 2) / configs;
}

bool would_be_repeated(const pb::TaskState& state, const pb::Job& job, const pb::Outcome& outcome) {
  if (is_capture(job)) return true;  // or it would have no reads
  if (job.kind() == pb::Job::CONVERSE) return false;
  const pb::Problem& problem = outcome.problem();
  if (!problem.open_goals().empty()) {
    return problem.message().empty() && outcome.seconds() < assignment_for(state, job).seconds_left();
  }
  if (outcome.has_problem()) return problem.repeatable();
  const bool is_search = outcome.has_candidates() || outcome.has_size_hint();
  return !is_search || ended_in_time(assignment_for(state, job), outcome.seconds());
}

bool is_worth_keeping(const pb::TaskState& state) {
  const pb::Result& result = state.result();
  if (result.verdict() == pb::ERROR || state.usage().requests() > 0 || !is_final(state, result)) return false;
  // No limit that was met on the way takes anything from these, unless it ended the search for a smaller size.
  const bool had_time = result.seconds() < state.task().timeout_seconds();
  if (result.verdict() == pb::REFUTED) return had_time || !result.has_smallest();
  if (is_decided(result.verdict()) && !result.has_searched()) return true;
  return had_time && !state.reuse().is_disturbed() && !result.searched().reason().starts_with("timeout");
}

void store_result(const pb::Reuse& reuse, pb::KeptResult kept, Cache& cache) {
  if (!reuse.loose_digest().empty() && !kept.reads().listing().empty()) {
    cache.put(key_of_task(reuse, reuse.loose_digest()), kept.SerializeAsString());
  }
  kept.clear_reads();
  cache.put(key_of_task(reuse, reuse.digest()), kept.SerializeAsString());
}

}  // namespace

void prepare_reuse(pb::TaskState& state) {
  // A certificate is large, and a question is asked once.
  if (state.task().files().own().empty() || state.task().wants_certificate() || state.task().has_query()) return;
  pb::Task task = state.task();
  task.clear_no_cache();
  task.mutable_files()->clear_bundles();  // they are all named again
  state.mutable_reuse()->set_digest(sha256(canonical_bytes(task)));
  state.mutable_reuse()->mutable_reads()->set_listing(kBeforeAnyCapture);
  bool has_checkout = false;
  for (pb::Tree& tree : *task.mutable_files()->mutable_trees()) {
    if (!tree.release().empty() || tree.path().empty()) continue;
    tree.clear_bundle();
    has_checkout = true;
  }
  if (has_checkout) state.mutable_reuse()->set_loose_digest(sha256("loose " + canonical_bytes(task)));
}

bool reuse_result(pb::TaskState& state, const pb::Take& worker, Cache& cache) {
  if (state.reuse().reads().listing() != kBeforeAnyCapture || !state.result().jobs().empty()) return false;
  pb::Reuse& reuse = *state.mutable_reuse();
  reuse.clear_earlier();
  reuse.set_toolchain(worker.toolchain());
  reuse.mutable_reads()->set_environment(worker.environment());
  if (worker.environment().empty() || state.task().no_cache()) return false;
  if (const auto kept = kept_under(state, reuse.digest(), cache)) {
    *state.mutable_result() = kept->result();
    return true;
  }
  if (auto kept = kept_under(state, reuse.loose_digest(), cache)) *reuse.mutable_earlier() = std::move(*kept);
  return false;
}

bool reuse_unchanged(pb::TaskState& state, const pb::Outcome& outcome, Cache& cache) {
  if (!state.reuse().has_earlier()) throw std::logic_error("a worker compared it with no earlier result");
  const pb::KeptResult earlier = state.reuse().earlier();
  state.mutable_reuse()->clear_earlier();
  const pb::Reuse& reuse = state.reuse();
  if (outcome.toolchain() != reuse.toolchain() || outcome.reads().environment() != reuse.reads().environment()) {
    return false;
  }
  *state.mutable_result() = earlier.result();
  store_result(reuse, earlier, cache);
  return true;
}

void note_for_reuse(pb::TaskState& state, const pb::Job& job, const pb::Outcome& outcome) {
  if (state.reuse().digest().empty()) return;
  pb::Reuse& reuse = *state.mutable_reuse();
  pb::Reads& reads = *reuse.mutable_reads();
  const bool is_first = reads.listing() == kBeforeAnyCapture;
  reuse.clear_earlier();
  if (is_first) {
    reuse.set_toolchain(outcome.toolchain());
    reads = outcome.reads();
  }
  const bool has_other_tools = (!outcome.toolchain().empty() && outcome.toolchain() != reuse.toolchain()) ||
                               (is_capture(job) && outcome.reads().environment() != reads.environment());
  const bool lacks_reproducers = job.kind() == pb::Job::REPRODUCE && outcome.has_problem();
  if (reads.environment().empty() || has_other_tools || lacks_reproducers) return state.clear_reuse();
  if (is_capture(job)) {
    if (outcome.reads().listing() != reads.listing()) reads.clear_listing();
    reads.mutable_files()->insert(outcome.reads().files().begin(), outcome.reads().files().end());
  }
  if (!would_be_repeated(state, job, outcome)) reuse.set_is_disturbed(true);
}

void keep_result(const pb::TaskState& state, Cache& cache) {
  if (state.reuse().digest().empty() || state.reuse().reads().environment().empty() || !is_worth_keeping(state)) return;
  pb::KeptResult kept;
  *kept.mutable_reads() = state.reuse().reads();
  pb::Result& result = *kept.mutable_result() = state.result();
  result.set_cached(true);
  result.clear_jobs();
  result.clear_seconds();
  for (pb::Variant& variant : *result.mutable_variants()) variant.clear_places();
  store_result(state.reuse(), std::move(kept), cache);
}

}  // namespace lark
