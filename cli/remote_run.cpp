// Reads a run's manifest and bundles from the farm.
#include "cli/remote_run.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <sstream>

#include "cli/excerpts.h"
#include "cli/manifest.h"
#include "cli/result_view.h"
#include "common/bundle.h"
#include "common/text.h"

namespace lark {

pb::Reply ask_about_run(FarmLink& link, const pb::Request& request, const std::string& id) {
  try {
    return link.call(request);
  } catch (const Refused& refused) {
    if (refused.reason != pb::NOT_FOUND && refused.reason != pb::BAD_REQUEST) throw;
    throw InputError(fmt::format("the farm has no run '{}', or it has expired; `lark status` lists the runs", id));
  }
}

double seconds_of(const pb::RunStatus& run) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  return std::max(0.0, (run.ended() > 0 ? run.ended() : now.count()) - run.started());
}

std::string how_to_return(const Config& config, const std::string& id) {
  return fmt::format("`lark verify --attach {} --coordinator {}` follows it, and `lark cancel` ends it", id,
                     config.coordinator);
}

RemoteRun::RemoteRun(FarmLink& link, const std::string& id) : link_(link) {
  pb::Request request;
  request.mutable_status()->set_run(id);
  manifest = parse_manifest(ask_about_run(link, request, id).manifest());
  tasks = tasks_of(manifest);
  for (int i = 0; i < manifest.entries_size(); ++i) {
    tasks[i].quote = [this, i](const std::string& path, int line) { return quote(manifest.entries(i), path, line); };
    tasks[i].fetch_source = [this, i](const std::string& path) { return source(manifest.entries(i), path); };
  }
  show_paths_from(manifest.folder());
}

std::string RemoteRun::bundle(const std::string& hash) {
  if (!bundles_.contains(hash)) {
    pb::Request request;
    request.set_get_blob(hash);
    bundles_.emplace(hash, link_.call(request).blob());
  }
  return bundles_.at(hash);
}

std::optional<std::string> RemoteRun::source(const pb::Manifest::Entry& entry, const std::string& path) try {
  const auto [known, is_new] = sources_.try_emplace(entry.files().SerializeAsString() + path);
  if (is_new) {
    known->second = file_in_bundles(entry.files(), path, [this](const std::string& hash) { return bundle(hash); });
  }
  return known->second;
} catch (const std::runtime_error& error) {
  spdlog::warn("cannot quote {}: {}", printable(path), error.what());
  return std::nullopt;
}

std::optional<std::string> RemoteRun::quote(const pb::Manifest::Entry& entry, const std::string& path, int line) {
  if (entry.has_result()) return entry.excerpt();
  const auto whole = source(entry, path);
  if (!whole) return std::nullopt;
  std::istringstream text(*whole);
  return excerpt_of(text, line);
}

}  // namespace lark
