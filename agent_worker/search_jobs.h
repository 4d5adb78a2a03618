// The jobs that ask Z3 where a task goes wrong. Their answers are guesses, until Lean has replayed them.
#pragma once

#include "common/files.h"
#include "common/worker.h"

namespace lark {

// SEARCH gives candidates for a replay. SEARCH_SIZES gives the sizes at which it wants samples, and once it has them,
// a hint. Z3 runs in a subprocess, under the task's limits.
pb::Outcome run_search_job(const pb::Assignment& assignment, JobContext& context);

// That subprocess, `lark search`: from a serialised pb::Assignment, whose blobs are files beside it, to a serialised
// pb::Outcome with the candidates in full.
void search_files(const fs::path& assignment_file, const fs::path& outcome_file);

}  // namespace lark
