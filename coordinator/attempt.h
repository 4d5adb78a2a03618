// One attempt to decide a task at concrete sizes. Only here does a result become proved, safe or refuted.
//
//   translate -> for each variant: plan -> check-plan -> segment ... -> compose
//                     |              ^--- rejected ---'      |
//                     | too costly, or open integers         | failed
//                     '--------> replay whole -> search -> replay each candidate
#pragma once

#include <vector>

#include "common/protocol.pb.h"
#include "coordinator/cache.h"

namespace lark {

struct NextJobs {
  std::vector<pb::Job> jobs;
  bool finished = false;  // the state's result has its verdict
};

// Whether the job is part of the proof, as opposed to the hunt for a counterexample.
bool is_proof_job(pb::Job::Kind kind);

// Records an outcome in the state's result. Steps whose answer is in the cache are skipped.
NextJobs advance_attempt(pb::TaskState& state, const pb::Job& job, const pb::Outcome& outcome, Cache& cache);

}  // namespace lark
