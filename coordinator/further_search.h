// A task's `searches`: once its own launch is through and not refuted, they stand in for its ranges, and are searched
// for a fault. A fault replaces the launch's result. Nothing else that the search meets changes it.
#pragma once

#include "common/protocol.pb.h"

namespace lark {

// For a task whose attempts have ended.
bool wants_further_search(const pb::TaskState& state);

// Puts the launch's result aside, and leaves the state as that of a task with ranges that has not been attempted.
void begin_further_search(pb::TaskState& state);

// For an attempt that found no fault: keeps the reason if it could not look properly.
void note_obstacle(pb::TaskState& state, const pb::Result& attempt, const pb::Point& point);

// For a walk through the ranges that has ended, and whose refutation, if any, is the task's result.
void end_further_search(pb::TaskState& state);

// The task as it was submitted.
pb::Task submitted_task(const pb::TaskState& state);

}  // namespace lark
