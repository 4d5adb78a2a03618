// What follows from each job's outcome. This is the only place that gives a task the verdict proved or safe.
//
//   translate -> for each variant: plan -> check-plan -> segment ... -> compose
//                                    ^--- rejected ---'
#pragma once

#include <string>
#include <vector>

#include "common/protocol.pb.h"
#include "coordinator/cache.h"

namespace lark {

struct NextJobs {
  std::vector<pb::Job> jobs;
  bool finished = false;  // the state's result is final
};

// Whether a job of that kind can end that way.
bool outcome_fits(pb::Job::Kind kind, const pb::Outcome& outcome);

// Records an outcome, which must fit, in the task's state. Steps whose answer is in the cache are skipped.
NextJobs advance(pb::TaskState& state, const pb::Job& job, const pb::Outcome& outcome, Cache& cache);

// Words for the progress display, when the job starts.
std::string stage_of(const pb::TaskState& state, const pb::Job& job);

}  // namespace lark
