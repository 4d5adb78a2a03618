// Chooses the sizes at which to attempt a task that has ranges, so as to find a failure and then the smallest one.
//
// It tries the smallest sizes, asks Z3 about a single range, and then climbs to the largest. From a failing point it
// minimises one range after another, by Z3's hint where there is one and else by bisection. For a task's `searches`,
// whose launch has covered small sizes, it skips those, and climbs only if Z3's answer is not complete.
#pragma once

#include <string>
#include <variant>

#include "common/protocol.pb.h"

namespace lark {

struct RangesDone {};

// A point to attempt, a question for Z3, or the end. The caller records each answer in the state: a point in `passed`
// or `failing`, and a hint, even an empty one, under its axis.
std::variant<pb::Point, pb::SizeQuestion, RangesDone> next_in_ranges(const pb::Task& task, pb::RangeState& state);

// For a state with a failing point.
pb::Smallest smallest_of(const pb::Task& task, const pb::RangeState& state);

bool is_in_range(const pb::SizeRange& range, std::int64_t size);

// Whether the point lies in the task's ranges, and has not been attempted.
bool is_untried(const pb::Task& task, const pb::RangeState& state, const pb::Point& point);

// "M=3, N=300".
std::string show_point(const pb::Task& task, const pb::Point& point);
// "M=3; M=4".
std::string show_points(const pb::Task& task, const google::protobuf::RepeatedPtrField<pb::Point>& points);

}  // namespace lark
