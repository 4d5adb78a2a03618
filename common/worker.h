// The loop that both kinds of worker run: take a job, do it while sending heartbeats, report the outcome.
#pragma once

#include <functional>
#include <string>

#include "common/config.h"
#include "common/protocol.pb.h"

namespace lark {

// What a job may ask of the farm while it runs.
class JobContext {
 public:
  virtual ~JobContext() = default;
  virtual std::string get_blob(const std::string& hash) = 0;
  // Returns the hash.
  virtual std::string put_blob(const std::string& data) = 0;
  // Whether the outcome is no longer wanted.
  virtual bool cancelled() = 0;
};

// An exception is reported as a fault, so the job is tried again.
using JobHandler = std::function<pb::Outcome(const pb::Assignment&, JobContext&)>;

// Serves config.coordinator until a stop signal comes.
void run_worker(const Config& config, pb::Role role, const JobHandler& handler);

// As in "check-plan".
std::string name_of(pb::Job::Kind kind);

}  // namespace lark
