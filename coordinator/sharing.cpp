// Fingerprints start from the whole assignment and leave out what is known not to matter. So a new field can only make
// jobs differ.
#include "coordinator/sharing.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "common/hash.h"

namespace lark {
namespace {

// A search stops at half of its time, and then reports what it has.
constexpr double kShareWellWithinTheLimit = 0.25;

bool reads_task_files(pb::Job::Kind kind) {
  return kind == pb::Job::TRANSLATE || kind == pb::Job::SAMPLE || kind == pb::Job::REPRODUCE;
}

}  // namespace

std::string canonical_bytes(const google::protobuf::MessageLite& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    if (!message.SerializeToCodedStream(&coded)) throw std::length_error("a task is too large");
  }
  return bytes;
}

std::string fingerprint_of(const pb::TaskState& state, const pb::Assignment& assignment) {
  const pb::Job& job = assignment.job();
  // A dialogue spends its own task's budget. Files that are named only by path may have changed since the other job.
  if (state.task().no_cache() || job.kind() == pb::Job::CONVERSE) return "";
  if (reads_task_files(job.kind()) && state.task().files().own().empty()) return "";
  if (job.kind() == pb::Job::SEGMENT && job.route() == pb::EVALUATE) {
    return sha256(state.toolchain() + " segment " + assignment.variant().segments(static_cast<int>(job.segment())));
  }

  pb::Assignment input = assignment;
  input.clear_seconds_left();
  input.mutable_job()->clear_task();
  input.mutable_job()->clear_failures();
  input.mutable_job()->clear_round();
  input.mutable_refuted()->clear_jobs();
  input.mutable_refuted()->clear_seconds();
  pb::Task& task = *input.mutable_task();
  task.clear_timeout_seconds();
  if (!reads_task_files(job.kind())) {
    task.clear_path();
    task.clear_files();
  }
  if (job.kind() == pb::Job::SEGMENT) input.mutable_variant()->clear_receipts();  // those of other segments
  return sha256(state.toolchain() + " job " + canonical_bytes(input));
}

bool is_shareable(const pb::Outcome& outcome, double granted_seconds) {
  if (outcome.has_problem()) return outcome.problem().repeatable();
  const bool is_all_or_nothing = outcome.has_translation() || outcome.has_segments() || outcome.has_receipt() ||
                                 outcome.has_acceptance() || outcome.has_replay();
  return is_all_or_nothing || outcome.seconds() < kShareWellWithinTheLimit * granted_seconds;
}

}  // namespace lark
