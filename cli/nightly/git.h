// Libraries in git, through the system's `git`. No hook, filter or build code of a repository is run.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "common/files.h"

namespace lark {

// The text without the users, passwords and queries of the URLs in it. The user of an ssh:// URL stays.
std::string without_credentials(std::string text);

// "vllm" for "https://host/project/vllm.git".
std::string repository_name(const std::string& url);

// Whether git reads this as a URL or as HOST:PATH, and not as a folder.
bool is_git_url(const std::string& text);

struct GitCheckout {
  fs::path folder;
  std::string commit;
  std::shared_ptr<const void> hold;  // while it lasts, no run changes the folder
};

// Fetches a branch, tag or commit, or with an empty `ref` the default branch. A URL always gets the same folder below
// `cache`, unless a run still holds that at another commit. `is_cancelled` is called often. Throws InputError.
GitCheckout check_out(const fs::path& cache, const std::string& url, const std::string& ref,
                      const std::function<bool()>& is_cancelled);

struct GitState {
  std::string commit;
  std::string version;  // from the nearest tag, or empty
  bool is_dirty = false;
};

// Nothing unless the folder is part of a repository's current commit.
std::optional<GitState> git_state_of(const fs::path& folder);

}  // namespace lark
