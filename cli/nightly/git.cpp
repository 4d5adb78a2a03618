// A URL's folder is `git/v1/NAME-HASH`. It holds a bare repository, and working trees in numbered slots.
// `lock` is held alone while any of it changes. A run that uses slot N shares `N.lock`.
#include "cli/nightly/git.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "cli/nightly/file_lock.h"
#include "common/bundle.h"
#include "common/hash.h"
#include "common/process.h"
#include "common/text.h"

namespace lark {
namespace {

constexpr double kGitSeconds = 3600;
constexpr double kGitStatusSeconds = 60;
constexpr int kCommandNotFound = 127;
constexpr const char* kFetchedRef = "refs/lark/fetched";

using Words = std::vector<std::string>;

// The variables are those that git sets for a hook, from which LARK may be started.
Command git_command(const Words& arguments) {
  Command command{.arguments = {"env"}, .env = {{"GIT_TERMINAL_PROMPT", "0"}, {"LC_ALL", "C"}}};
  for (const char* variable :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}) {
    command.arguments.insert(command.arguments.end(), {"-u", variable});
  }
  command.arguments.emplace_back("git");
  for (const char* setting :
       {"core.hooksPath=/dev/null", "core.fsmonitor=false", "protocol.ext.allow=never", "submodule.recurse=false",
        "gc.autoDetach=false", "maintenance.autoDetach=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=120"}) {
    command.arguments.insert(command.arguments.end(), {"-c", setting});
  }
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

std::string complaint_of(const Finished& git) {
  if (git.reason != Finished::Reason::kEnded) return "git did not finish";
  if (WIFEXITED(git.wait_status) && WEXITSTATUS(git.wait_status) == kCommandNotFound) return "git is not installed";
  const std::size_t fatal = git.errors.find("fatal: ");
  if (fatal == std::string::npos) return "git " + git.explain();
  std::string cause = git.errors.substr(0, git.errors.find('\n', fatal));
  cause = trim(cause.erase(fatal, std::string_view("fatal: ").size()));
  std::ranges::replace(cause, '\n', ' ');
  return cause;
}

// A repository must not show its readers the files of this machine.
void remove_links_that_leave(const fs::path& tree) {
  const fs::path top = fs::canonical(tree);
  std::vector<fs::path> leaving;
  for (const auto& entry : fs::recursive_directory_iterator(top)) {
    std::error_code broken;
    if (entry.is_symlink() && !is_within(fs::canonical(entry.path(), broken), top)) leaving.push_back(entry.path());
  }
  for (const fs::path& link : leaving) fs::remove(link);
}

class Mirror {
 public:
  Mirror(const fs::path& folder, const std::string& url, const std::function<bool()>& is_cancelled)
      : folder_(folder), repository_(folder / "repository"), url_(url), is_cancelled_(is_cancelled) {
    // Our lock is held, so those of git are what a killed run left.
    fs::create_directories(repository_ / "info");
    Words stale;
    for (const auto& entry : fs::recursive_directory_iterator(repository_)) {
      if (entry.path().extension() == ".lock") stale.push_back(entry.path());
    }
    for (const std::string& lock : stale) fs::remove(lock);
    insist({"init", "--quiet", "--bare", "--template="});
    write_file(repository_ / "info/attributes", "* -filter -text -ident -working-tree-encoding\n");
  }

  std::string fetch(const std::string& ref) const {
    const bool may_be_commit = ref.size() >= 7 && std::ranges::all_of(ref, [](unsigned char c) { return isxdigit(c); });
    if (may_be_commit && commit_of(ref) == lowercase(ref)) return lowercase(ref);
    const std::string wanted = fmt::format("+{}:{}", ref, kFetchedRef);
    Finished fetched = run({"fetch", "--quiet", "--no-tags", "--depth=1", "--", url_, wanted});
    if (!fetched.succeeded() && fetched.errors.find("support shallow") != std::string::npos) {
      fetched = run({"fetch", "--quiet", "--no-tags", "--", url_, wanted});
    }
    if (fetched.succeeded()) {
      std::string commit = commit_of(kFetchedRef);
      if (commit.empty()) throw InputError("that is not a commit");
      return commit;
    }
    if (may_be_commit) return search_history(ref);
    const bool is_missing = fetched.errors.find("couldn't find remote ref") != std::string::npos;
    throw InputError(is_missing ? "the repository has no such branch or tag" : complaint_of(fetched));
  }

  GitCheckout check_out(const std::string& commit, const std::string& name) const {
    for (int slot = 0;; ++slot) {
      const auto path = [&](const char* suffix) { return folder_ / fmt::format("{}{}", slot, suffix); };
      const fs::path tree = path("") / name;
      const auto lock = std::make_shared<FileLock>(path(".lock"));
      if (lock->try_alone()) {
        fs::remove(path(".commit"));
        fs::remove(path(".index.lock"));
        fill(tree, path(".index"), commit);
        write_file(path(".commit"), commit);
      }
      const bool fits = fs::exists(path(".commit")) && read_file(path(".commit")) == commit;
      if (fits && lock->try_shared()) return {tree, commit, lock};
    }
  }

 private:
  Finished run(Words arguments, const fs::path& tree = {}, const fs::path& index = {}) const {
    arguments.insert(arguments.begin(), "--git-dir=" + repository_.string());
    if (!tree.empty()) arguments.insert(arguments.begin(), {"-C", tree, "--work-tree=."});
    Command command = git_command(arguments);
    if (!index.empty()) {
      command.arguments.insert(std::ranges::find(command.arguments, "git"), "GIT_INDEX_FILE=" + index.string());
    }
    return run_limited(command, {.seconds = kGitSeconds, .cancelled = is_cancelled_});
  }

  void insist(const Words& arguments, const fs::path& tree = {}, const fs::path& index = {}) const {
    if (const Finished git = run(arguments, tree, index); !git.succeeded()) throw InputError(complaint_of(git));
  }

  std::string commit_of(const std::string& name) const {
    const Finished git = run({"rev-parse", "--quiet", "--verify", name + "^{commit}"});
    return git.succeeded() ? trim(git.output) : "";
  }

  // No server gives a commit for the start of its hash, and some not for all of it.
  std::string search_history(const std::string& ref) const {
    Words fetch = {"fetch", "--quiet", "--no-tags", "--prune"};
    if (fs::exists(repository_ / "shallow")) fetch.emplace_back("--unshallow");
    fetch.insert(fetch.end(), {"--", url_, "+refs/heads/*:refs/lark/heads/*", "+refs/tags/*:refs/lark/tags/*"});
    insist(fetch);
    std::string commit = commit_of(ref);
    if (commit.empty()) throw InputError("the repository has no such branch, tag or commit");
    return commit;
  }

  // Files that stay the same are not touched.
  void fill(const fs::path& tree, const fs::path& index, const std::string& commit) const {
    fs::create_directories(tree);
    if (!run({"read-tree", "--reset", "-u", commit}, tree, index).succeeded()) {
      fs::remove(index);
      insist({"read-tree", "--reset", "-u", commit}, tree, index);
    }
    insist({"clean", "--quiet", "-ffdx"}, tree, index);
    remove_links_that_leave(tree);
  }

  fs::path folder_;
  fs::path repository_;
  const std::string& url_;
  const std::function<bool()>& is_cancelled_;
};

}  // namespace

std::string without_credentials(std::string text) {
  for (std::size_t at = text.find("://"); at != std::string::npos; at = text.find("://", at + 1)) {
    const std::size_t start = at + 3;
    std::string url = text.substr(start, text.find_first_of(" \t\r\n'\"", start) - start);
    const std::size_t length = url.size();
    // A password may hold a slash that its owner did not escape; a port is all digits.
    const std::size_t colon = url.find(':');
    std::size_t path = url.find('/');
    const bool has_password = colon < path && url.find_first_not_of("0123456789", colon + 1) != path;
    if (has_password && url.find('@') != std::string::npos) path = url.find('/', url.find('@'));
    if (const std::size_t user = url.rfind('@', path); user != std::string::npos) {
      const std::size_t kept = text.substr(0, at).ends_with("ssh") ? std::min(colon, user) : 0;
      url.erase(kept, kept == 0 ? user + 1 : user - kept);
    }
    text.replace(start, length, url.substr(0, url.find('?')));
  }
  return text;
}

std::string repository_name(const std::string& url) {
  std::string name = without_credentials(url);
  for (const std::string_view suffix : {"/", ".git", "/"}) {
    if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
  }
  name.erase(0, name.find_last_of("/:") + 1);
  std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '-'; });
  return name.empty() ? "library" : name.substr(0, 100);
}

bool is_git_url(const std::string& text) { return text.find(':') < text.find('/'); }

GitCheckout check_out(const fs::path& cache, const std::string& url, const std::string& ref,
                      const std::function<bool()>& is_cancelled) {
  const std::string shown = without_credentials(url);
  try {
    if (ref.find_first_of(" \t\n:*?[\\^~") != std::string::npos || ref.starts_with('-')) {
      throw InputError("that is not the name of a branch, tag or commit");
    }
    const std::string name = repository_name(url);
    const fs::path folder = fs::absolute(cache) / "git/v1" / fmt::format("{}-{}", name, sha256(shown).substr(0, 16));
    fs::create_directories(folder);
    FileLock lock(folder / "lock");
    lock.wait_alone();
    const Mirror mirror(folder, url, is_cancelled);
    return mirror.check_out(mirror.fetch(ref.empty() ? "HEAD" : ref), name);
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("cannot fetch {} from {}: {}", ref.empty() ? "the default branch" : "'" + ref + "'",
                                 shown, without_credentials(error.what())));
  }
}

std::optional<GitState> git_state_of(const fs::path& folder) {
  const auto ask = [&](Words arguments) -> std::optional<std::string> {
    arguments.insert(arguments.begin(), {"--no-optional-locks", "-C", folder});
    const Finished git = run_limited(git_command(arguments), {.seconds = kGitStatusSeconds});
    return git.succeeded() ? std::optional(trim(git.output)) : std::nullopt;
  };
  const auto ids = ask({"rev-parse", "HEAD", "HEAD:./"});
  if (!ids) return std::nullopt;
  const auto changes = ask({"status", "--porcelain", "--untracked-files=normal", "--", ".", ":(exclude)*.pyc"});
  return GitState{.commit = ids->substr(0, ids->find('\n')),
                  .version = ask({"describe", "--tags"}).value_or(""),
                  .is_dirty = !changes || !changes->empty()};
}

}  // namespace lark
