// `lark lean-worker`: does every job that runs user code or Lean.
#pragma once

#include <memory>

#include "common/config.h"
#include "common/sandbox.h"
#include "common/worker.h"
#include "lean_worker/packages.h"
#include "lean_worker/python_jobs.h"
#include "lean_worker/toolchain.h"

namespace lark {

class LeanWorker {
 public:
  explicit LeanWorker(const Config& config);

  // Throws if the toolchain was rebuilt meanwhile, since the outcome could then be filed under the wrong one.
  pb::Outcome run(const pb::Assignment& assignment, JobContext& context);
  std::string toolchain_identity() { return toolchain_.identity(); }
  // Empty with no sandbox, since nothing then bounds what a capture depends on.
  std::string environment() { return sandbox_ ? packages_.digest() : ""; }
  // Throws if sandboxes would run another version of this program.
  void check_program() const;

 private:
  void leave_if_replaced() const;
  pb::Outcome dispatch(const pb::Assignment& assignment, JobContext& context);

  Config config_;
  Toolchain toolchain_;
  Packages packages_;
  std::unique_ptr<Sandbox> sandbox_;  // null if the user has opted out
  CaptureServer capture_;
  std::string last_identity_;  // under which the capture server has imported its code
};

void run_lean_worker(const Config& config);

}  // namespace lark
