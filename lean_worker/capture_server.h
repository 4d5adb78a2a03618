// Runs a task's code, each time in a sandbox of its own.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "common/config.h"
#include "common/sandbox.h"
#include "common/workspace.h"

namespace lark {

// Importing PyTorch takes ten times as long as capturing a small task. So one Python imports it, runs no task code
// itself, and forks for each task.
class CaptureServer {
 public:
  // The sandbox is null if the user has opted out.
  CaptureServer(const Config& config, const Sandbox* sandbox);

  // Leaves capture's answer in `out`. The status is that of the task's own process. Throws InputError if the task's
  // files cannot be laid out. In a sandbox, `reads` gets what was opened in the task's checkouts.
  Finished capture(Workspace& workspace, const nlohmann::json& request, const fs::path& out, pb::Reads& reads);
  // The next capture starts a new Python.
  void stop() { server_.stop(); }

 private:
  Command python(const fs::path& scratch, const std::vector<std::string>& arguments) const;
  Command server_command() const;
  Finished ask(Workspace& attempt, const nlohmann::json& request, const nlohmann::json& more);
  Finished capture_in_sandbox(Workspace& workspace, const nlohmann::json& request, const fs::path& out,
                              pb::Reads& reads);
  nlohmann::json builder_job(const fs::path& root, std::vector<Mount> libraries, const fs::path& cache) const;
  Finished capture_unconfined(Workspace& workspace, nlohmann::json request, const fs::path& out);
  bool build_shared(Workspace& workspace, const fs::path& wanted) const;
  fs::path shared_cache() const { return cuda_cache_ / "shared"; }

  const Config& config_;
  const Sandbox* sandbox_;
  fs::path cuda_cache_;
  TempFolder scratch_;
  LineServer server_;
};

}  // namespace lark
