// When two jobs are the same, and when the outcome of one answers the other.
#pragma once

#include <string>

#include "common/protocol.pb.h"

namespace lark {

// Maps are written in the order of their keys.
std::string canonical_bytes(const google::protobuf::MessageLite& message);

// A hash of all that the job's worker reads, but for the time that it has. Empty if the job must run for itself.
std::string fingerprint_of(const pb::TaskState& state, const pb::Assignment& assignment);

// False if a limit of the job that ran may have shaped the outcome.
bool is_shareable(const pb::Outcome& outcome, double granted_seconds);

}  // namespace lark
