// One job's scratch folder and limits. Every subprocess of a worker starts here.
#pragma once

#include <string>

#include "common/clock.h"
#include "common/files.h"
#include "common/process.h"
#include "common/protocol.pb.h"
#include "common/worker.h"

namespace lark {

// Ends a job early, with this problem as its outcome.
struct JobStopped : std::runtime_error {
  explicit JobStopped(const pb::Problem& problem) : std::runtime_error(problem.message()), problem(problem) {}
  pb::Problem problem;
};

class Workspace {
 public:
  Workspace(const pb::Assignment& assignment, JobContext& context) : assignment_(assignment), context_(context) {}

  const pb::Assignment& assignment() const { return assignment_; }
  const fs::path& folder() const { return folder_.path(); }

  // Writes a blob to a file of that name in the folder.
  fs::path fetch(const std::string& hash, const std::string& name);
  // Returns the blob's hash.
  std::string store(const std::string& data);

  // Runs the command within what is left of the task's time, and within its memory. Throws JobStopped at a limit, with
  // the activity ("capturing the task") in the message.
  Finished run(const Command& command, const std::string& activity);
  // The same for one request to a server.
  Finished ask(LineServer& server, const std::string& line, const std::string& activity);

 private:
  Finished within_limits(const std::function<Finished(const Limits&)>& work, const std::string& activity);

  const pb::Assignment& assignment_;
  JobContext& context_;
  TempFolder folder_;
  Stopwatch watch_;
};

}  // namespace lark
