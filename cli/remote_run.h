// A run that some client submitted to a running farm.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/farm_link.h"
#include "common/manifest.pb.h"

namespace lark {

// Makes a request about a run. Throws InputError if the farm has no such run.
pb::Reply ask_about_run(FarmLink& link, const pb::Request& request, const std::string& id);

// From its start to its end, or until now.
double seconds_of(const pb::RunStatus& run);

// How to come back to a run that this client leaves.
std::string how_to_return(const Config& config, const std::string& id);

// The run's tasks, which quote their source from the farm's copy. From now on paths are shown as its submitter saw
// them.
class RemoteRun {
 public:
  RemoteRun(FarmLink& link, const std::string& id);
  RemoteRun(const RemoteRun&) = delete;
  RemoteRun& operator=(const RemoteRun&) = delete;

  pb::Manifest manifest;
  std::vector<TaskEntry> tasks;

 private:
  std::optional<std::string> quote(const pb::Manifest::Entry& entry, const std::string& path, int line);
  std::optional<std::string> source(const pb::Manifest::Entry& entry, const std::string& path);
  std::string bundle(const std::string& hash);

  FarmLink& link_;
  std::map<std::string, std::string> bundles_;
  std::map<std::string, std::optional<std::string>> sources_;  // by the bundles and the path
};

}  // namespace lark
