// A saved run's folder is `runs/v1/HASH` among the results. It holds two locks, `began` and `redis/`.
#include "cli/saved_run.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <thread>

#include "cli/file_changes.h"
#include "cli/manifest.h"
#include "cli/submission.h"
#include "common/bundle.h"
#include "common/clock.h"
#include "common/sandbox.h"
#include "common/text.h"
#include "coordinator/sharing.h"

namespace lark {
namespace {

constexpr std::chrono::days kSavedRunLife{7};
constexpr double kSecondsForAFarmToDie = 10;
// A saved Redis holds no other.
constexpr const char* kSavedRunId = "0000000000000000";

// Not open if another process holds the lock, or if the folder was removed or replaced meanwhile.
Descriptor try_to_lock(const fs::path& path, int flags) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0600));
  struct stat status{};
  const bool held = flock(file.get(), LOCK_EX | LOCK_NB) == 0 && fstat(file.get(), &status) == 0 && status.st_nlink > 0;
  return held ? std::move(file) : Descriptor();
}

Descriptor lock_for_client(const fs::path& folder) { return try_to_lock(folder / "client.lock", O_RDWR | O_CREAT); }

// The farm of a client that was killed takes a moment to follow it.
Descriptor wait_for_data_lock(const fs::path& folder) {
  for (const Stopwatch watch;; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    Descriptor lock = try_to_lock(folder / "redis.lock", O_RDWR | O_CREAT);
    if (lock.get() >= 0 || watch.seconds() > kSecondsForAFarmToDie) return lock;
  }
}

void remove_expired_runs(const fs::path& parent) {
  for (const auto& entry : fs::directory_iterator(parent)) {
    std::error_code gone;
    const auto used = entry.last_write_time(gone);
    if (gone || fs::file_time_type::clock::now() - used < kSavedRunLife) continue;
    if (const Descriptor lock = lock_for_client(entry.path()); lock.get() >= 0) remove_folder(entry.path());
  }
}

// Whatever the jobs of these tasks see by path.
std::set<fs::path> roots_seen_by(const Config& config, const Submission& submission) {
  std::set<fs::path> roots = {config.home / "prompts"};
  if (!config.prompts.empty()) roots.insert(config.prompts);
  const Sandbox sandbox(config);
  for (const Mount& mount : sandbox.toolchain()) {
    // What the kernel shows in /sys is dated by when it was last looked at.
    if (!is_within(mount.source, "/sys")) roots.insert(fs::weakly_canonical(mount.source));
  }
  for (const auto& [position, task] : submission.tasks) {
    for (const pb::Tree& tree : task.files().trees()) {
      if (tree.bundle().empty() && !tree.path().empty()) roots.insert(tree.path());
    }
  }
  return roots;
}

std::string name_of_saved_run(Config config, const Submission& submission, const std::set<fs::path>& roots) {
  config.jobs = config.priority = 0;  // these change no verdict
  config.patience = 0;
  config.log_level.clear();
  std::string identity = as_yaml(config) + config.api_key;
  for (const fs::path& root : roots) identity += '\0' + identity_of(root);
  std::set<std::string> paths;
  for (const auto& [position, task] : submission.tasks) paths.insert(task.path() + '\0' + task.sizes_json());
  for (const std::string& path : paths) identity += '\0' + path;
  return sha256(identity).substr(0, 32);
}

std::optional<pb::Manifest> saved_manifest(FarmLink& link) {
  pb::Request request;
  request.mutable_status()->set_run(kSavedRunId);
  try {
    return parse_manifest(link.call(request).manifest());
  } catch (const Refused& refused) {
    if (refused.reason != pb::NOT_FOUND) throw;
    return std::nullopt;
  }
}

}  // namespace

std::unique_ptr<SavedRun> SavedRun::open(const Config& config, const Submission& submission, bool afresh) try {
  if (config.no_sandbox) return nullptr;
  const std::set<fs::path> roots = roots_seen_by(config, submission);
  const fs::path parent = config.result_cache / "runs/v1";
  fs::create_directories(parent);
  remove_expired_runs(parent);

  auto saved = std::make_unique<SavedRun>();
  const fs::path& folder = saved->folder_ = parent / name_of_saved_run(config, submission, roots);
  mkdir(folder.c_str(), 0700);
  saved->client_lock_ = lock_for_client(folder);
  if (saved->client_lock_.get() < 0) return nullptr;
  saved->data_lock_ = wait_for_data_lock(folder);
  if (saved->data_lock_.get() < 0) return nullptr;
  fs::last_write_time(folder, fs::file_time_type::clock::now());

  const fs::path record = folder / "began";
  const auto began = afresh || !fs::exists(record) ? std::nullopt : parse_integer(read_file(record));
  const auto changed = began ? file_changed_since(*began, roots) : std::nullopt;
  if (changed) spdlog::warn("{} has changed since the run was interrupted, so it starts afresh", changed->string());
  if (!began || changed) {
    fs::remove_all(saved->data_folder());
    write_file(record, std::to_string(file_clock_now()));
  }
  fs::create_directory(saved->data_folder());
  return saved;
} catch (const std::system_error& error) {
  spdlog::warn("this run cannot be resumed if it is interrupted: {}", error.what());
  return nullptr;
}

bool SavedRun::resume(FarmLink& link, Submission& submission) {
  const pb::Manifest before = saved_manifest(link).value_or(pb::Manifest());
  std::multimap<std::string, std::uint32_t> saved;
  for (const pb::Manifest::Entry& entry : before.entries()) saved.emplace(entry.digest(), entry.index());

  submission.run = kSavedRunId;
  std::uint32_t unused = before.indices();
  std::set<std::uint32_t> kept;
  for (const auto& [position, task] : submission.tasks) {
    pb::Manifest::Entry& entry = *submission.manifest.mutable_entries(static_cast<int>(position));
    entry.set_digest(sha256(canonical_bytes(task)));
    const auto same = saved.extract(entry.digest());
    entry.set_index(same ? same.mapped() : unused++);
    kept.insert(entry.index());
  }
  submission.manifest.set_indices(unused);

  // The new manifest comes first: one that named a cancelled task would make `cancelled` its verdict.
  submit(link, submission);
  pb::Request request;
  request.mutable_cancel()->set_run(kSavedRunId);
  for (std::uint32_t index = 0; index < before.indices(); ++index) {
    if (!kept.contains(index)) request.mutable_cancel()->add_tasks(index);
  }
  if (!request.cancel().tasks().empty()) link.call(request);
  return before.indices() > 0;
}

}  // namespace lark
