// The cache of whole tasks, which saves even their capture. docs/cache.md says what is kept, and under which key.
//
// A task's messages name all that its sandbox shows: its files and libraries by hash, and its options. A Lean worker
// adds its toolchain and its packages. So a result is looked up when a worker is about to take the task's first job.
#pragma once

#include "common/protocol.pb.h"
#include "coordinator/cache.h"

namespace lark {

// For a task that is beginning.
void prepare_reuse(pb::TaskState& state);

// Whether the task now has an earlier result as its own. If there is one from other contents of its checkouts, the
// job's assignment asks the worker to compare them.
bool reuse_result(pb::TaskState& state, const pb::Take& worker, Cache& cache);

// The same once a worker has found that nothing has changed which the earlier task opened. Throws if it was not asked.
bool reuse_unchanged(pb::TaskState& state, const pb::Outcome& outcome, Cache& cache);

// Before the task advances by this outcome.
void note_for_reuse(pb::TaskState& state, const pb::Job& job, const pb::Outcome& outcome);

// For a task that has come to its own end. Only a result that another run would repeat is kept.
void keep_result(const pb::TaskState& state, Cache& cache);

}  // namespace lark
