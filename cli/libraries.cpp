// Checkouts, repositories, and downloads through lark_verify.fetch.
#include "cli/libraries.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/nightly/git.h"
#include "common/clock.h"
#include "common/problem.h"
#include "common/process.h"
#include "common/signals.h"
#include "common/text.h"

namespace lark {
namespace {

constexpr double kFetchSeconds = 3600;
constexpr double kQuietSeconds = 1;

bool exists(const fs::path& folder, const fs::path& name) {
  std::error_code unreadable;
  return fs::exists(folder / name, unreadable);
}

}  // namespace

std::string as_package_name(const std::string& name) {
  std::string package = lowercase(name);
  std::ranges::replace(package, '-', '_');
  return package;
}

std::string package_of(const Library& library) {
  return !library.package.empty() ? library.package
                                  : as_package_name(library.pypi.empty() ? library.name : library.pypi);
}

std::optional<fs::path> folder_with_package(const fs::path& checkout, const Library& library) {
  const std::string package = package_of(library);
  if (package.empty()) return std::nullopt;
  if (checkout.filename() == package && exists(checkout, "__init__.py")) return checkout.parent_path();
  for (const fs::path& folder : {checkout / "python", checkout / "src", checkout}) {
    if (exists(folder, package)) return folder;
  }
  return std::nullopt;
}

fs::path root_in_checkout(const Library& library) {
  fs::path checkout = fs::canonical(library.checkout);
  if (const auto folder = folder_with_package(checkout, library)) return *folder;
  if (exists(checkout, "__init__.py")) return checkout.parent_path();
  if (exists(checkout, "python/pyproject.toml") || exists(checkout, "python/setup.py")) return checkout / "python";
  return checkout;
}

fs::path top_of_library(const fs::path& root) {
  return root.filename() == "python" || root.filename() == "src" ? root.parent_path() : root;
}

std::optional<pb::Problem> LibraryRoots::locate(TaskEntry& task) try {
  if (!task.library) return std::nullopt;
  task.library_root = root_of(*task.library);
  for (Library& library : task.required) task.required_roots.push_back(root_of(library));
  return std::nullopt;
} catch (const InputError& error) {
  return make_problem(pb::ERROR, error.what(), error.file, error.line);
}

fs::path LibraryRoots::root_of(Library& library) {
  const std::string source = !library.pypi.empty()  ? library.pypi + " " + library.version + " " + library.sha256
                             : !library.git.empty() ? library.git + " " + library.ref
                                                    : library.checkout.string();
  const std::string key = library.name + '\0' + source;
  if (!found_.contains(key)) {
    Found found{library, {}, {}};
    try {
      found.root = look_for(found.library);
    } catch (const InputError& error) {
      found.trouble = error.what();
    }
    found_.emplace(key, found);
  }
  const Found& found = found_.at(key);
  if (found.root.empty()) throw InputError(found.trouble, library.file, library.line);
  library.version = found.library.version;
  library.sha256 = found.library.sha256;
  library.commit = found.library.commit;
  library.is_dirty = found.library.is_dirty;
  library.checkout = found.library.checkout;
  library.hold = found.library.hold;
  return found.root;
}

fs::path LibraryRoots::look_for(Library& library) const {
  if (!library.pypi.empty()) return fetch_release(library);
  if (!library.git.empty()) {
    const GitCheckout tree =
        check_out(config_.cache_dir, library.git, library.ref, announcing(without_credentials(library.git)));
    library.checkout = tree.folder;
    library.commit = tree.commit;
    library.hold = tree.hold;
    Library named = library;
    if (package_of(named).empty()) named.package = as_package_name(repository_name(library.git));
    return root_in_checkout(named);
  }
  if (std::error_code unreadable; !fs::is_directory(library.checkout, unreadable)) {
    throw InputError(fmt::format("library '{}': {} is not a folder", library.name, library.checkout.string()));
  }
  const fs::path root = root_in_checkout(library);
  const fs::path top = top_of_library(root);
  if (const auto state = git_state_of(exists(top, ".git") ? top : library.checkout)) {
    library.commit = state->commit;
    library.version = state->version;
    library.is_dirty = state->is_dirty;
  }
  return root;
}

fs::path LibraryRoots::fetch_release(Library& library) const {
  if (library.sha256.empty()) {
    const std::string like = library.like_sha256.empty() ? "-" : library.like_sha256;
    library.sha256 = fetch(library, {"--choose", library.pypi, library.version, like});
  }
  return fetch(library, {library.pypi, library.version, library.sha256});
}

std::optional<fs::path> LibraryRoots::tvm_ffi() {
  Library library;
  library.pypi = "tvm-ffi";
  try {
    if (!tvm_ffi_) tvm_ffi_ = fetch(library, {"--tvm-ffi"});
  } catch (const InputError&) {
    tvm_ffi_ = fs::path();
  }
  return tvm_ffi_->empty() ? std::nullopt : tvm_ffi_;
}

std::function<bool()> LibraryRoots::announcing(const std::string& what) const {
  // What is in the cache is found at once, and is not worth a line.
  return [this, what, watch = Stopwatch(), announced = std::make_shared<bool>()] {
    if (watch.seconds() > kQuietSeconds && !std::exchange(*announced, true)) announce_("getting " + what);
    return stop_requested();
  };
}

std::string LibraryRoots::fetch(const Library& library, const std::vector<std::string>& release) const {
  const fs::path folder = config_.cache_dir / "libraries";
  fs::create_directories(folder);
  Command command = python_command(config_.home, folder, {"-m", "lark_verify.fetch"});
  command.arguments.insert(command.arguments.end(), release.begin(), release.end());
  command.arguments.push_back(folder);
  const std::string name = trim(library.pypi + " " + library.version);
  const Finished python = run_limited(command, {.seconds = kFetchSeconds, .cancelled = announcing(name)});
  if (python.succeeded()) return trim(python.output);

  // Its one line of complaint comes last.
  std::string message = trim(python.errors);
  message.erase(0, message.rfind('\n') + 1);
  if (python.reason != Finished::Reason::kEnded || message.empty()) {
    message = fmt::format("the download of {} did not finish", name);
  }
  throw InputError(message);
}

}  // namespace lark
