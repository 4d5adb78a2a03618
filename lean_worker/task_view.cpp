// A client chooses every path here, so each is checked before it is used.
#include "lean_worker/task_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "common/bundle.h"
#include "common/bundle_shelf.h"
#include "common/text.h"

namespace lark {
namespace {

constexpr std::uint64_t kUnpackedBytes = std::uint64_t{8} << 30;

std::string checked_hash(const std::string& hash) {
  if (hash.size() != 64 || hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw InputError("the task came without its files; submit it again with this version of LARK");
  }
  return hash;
}

[[noreturn]] void refuse_place(const fs::path& path, const fs::path& taken) {
  throw InputError(fmt::format("{} cannot be put in the sandbox, since the worker needs {} for itself; move it",
                               path.string(), taken.string()));
}

bool is_place_for_files(const std::string& path) {
  return path.starts_with('/') && leads_down(path.substr(1)) && !is_kernel_path(path);
}

void copy_library(const fs::path& source, const fs::path& copy) {
  fs::create_directories(copy);
  fs::copy(source, copy, fs::copy_options::recursive | fs::copy_options::skip_existing);
}

}  // namespace

TaskView::TaskView(const Config& config, Workspace& workspace) : config_(config), workspace_(workspace) {
  for (const pb::Tree& tree : workspace.assignment().task().files().trees()) {
    if (tree.path().empty()) {
      tvm_ffi_ = unpacked(tree);
    } else if (is_place_for_files(tree.path())) {
      const fs::path& files = libraries_[tree.path()] = unpacked(tree);
      if (tree.release().empty()) checkouts_.push_back({tree.path(), files.parent_path(), files});
    } else {
      throw InputError(fmt::format("a library cannot lie at '{}'", tree.path()));
    }
  }
  for (const pb::Link& link : workspace.assignment().task().files().links()) {
    if (!is_place_for_files(link.path()) || !(link.target() == "/" || is_place_for_files(link.target()))) {
      throw InputError(fmt::format("a link cannot lead from '{}' to '{}'", link.path(), link.target()));
    }
    links_[link.path()] = link.target();
  }
}

std::string TaskView::bundle(const std::string& hash) const {
  if (!workspace_.assignment().task().files().is_local()) return workspace_.blob(checked_hash(hash));
  return BundleShelf(config_.cache_dir).get(checked_hash(hash));
}

fs::path TaskView::unpacked(const pb::Tree& tree) {
  if (tree.bundle().empty()) {
    if (!leads_down(tree.release())) throw InputError(fmt::format("no release is named '{}'", tree.release()));
    return config_.cache_dir / "libraries" / tree.release();
  }
  const fs::path cache = bundle_cache(config_.cache_dir) / "unpacked";
  const CacheEntry& entry = held_.emplace_back(cache / checked_hash(tree.bundle()), kUnpackedBytes);
  fs::path files = entry.folder() / "files";
  if (!fs::exists(files)) {
    const TempFolder partial(entry.folder());
    std::string names;
    for (const std::string& name : unpack_bundle(bundle(tree.bundle()), partial.path() / "files")) names += name + '\0';
    write_file(partial.path() / "withheld", names);
    fs::rename(partial.path() / "withheld", entry.folder() / "withheld");
    if (tree.release().empty()) index_checkout(partial.path() / "files", entry.folder());
    std::error_code error;
    fs::rename(partial.path() / "files", files, error);
    if (error && !fs::exists(files)) throw std::system_error(error, files);  // or another worker was first
  }
  std::ifstream names(entry.folder() / "withheld");
  for (std::string name; !tree.path().empty() && std::getline(names, name, '\0');)
    withheld_.insert(fs::path(tree.path()) / name);
  return files;
}

void TaskView::unpack_own(const fs::path& root) {
  for (const std::string& name : unpack_bundle(bundle(workspace_.assignment().task().files().own()), root)) {
    withheld_.insert("/" + name);
  }
}

// A file below a mount is hidden by it, which does no harm if the mount has the same file.
void TaskView::check_not_hidden(const fs::path& root, const Mount& mount) const {
  const fs::path covered = root / mount.target.relative_path();
  if (!fs::exists(covered) || covered == mount.source) return;
  const auto check = [&](const fs::path& file) {
    if (withheld_.contains("/" / file.lexically_relative(root))) return;
    const fs::path shown = file == covered ? mount.source : mount.source / file.lexically_relative(covered);
    if (!fs::is_regular_file(shown) || read_file(shown) != read_file(file)) {
      refuse_place("/" / file.lexically_relative(root), mount.target);
    }
  };
  if (!fs::is_directory(covered)) return check(covered);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(covered)) {
    if (entry.is_regular_file()) check(entry.path());
  }
}

// They come last, are relative, and lie below no other link. So nothing follows one out of the root.
void TaskView::make_links(const fs::path& root, const std::vector<Mount>& mounts) const {
  for (const auto& [path, target] : links_) {
    if (std::ranges::count(mounts, path, &Mount::target) > 0) continue;  // such as /lib
    for (const Mount& mount : mounts) {
      if (is_within(mount.target, path)) refuse_place(path, mount.target);
    }
    for (fs::path up = path.parent_path(); up.has_relative_path(); up = up.parent_path()) {
      if (links_.contains(up)) throw InputError(fmt::format("the link {} lies below another", path.string()));
    }
    const fs::path link = root / path.relative_path();
    std::error_code error;
    fs::create_directories(link.parent_path(), error);
    if (!error) fs::create_symlink(target.lexically_relative(path.parent_path()), link, error);
    if (error == std::errc::file_exists || error == std::errc::not_a_directory) {
      throw InputError(fmt::format("the link {} clashes with a file", path.string()));
    }
    if (error) throw std::system_error(error, link);
  }
}

std::vector<Mount> TaskView::lay_out(const fs::path& root, const std::vector<Mount>& others) {
  unpack_own(root);
  std::vector<Mount> mounts;
  if (!tvm_ffi_.empty()) mounts.push_back({tvm_ffi_, tvm_ffi_});
  std::vector<Mount> taken = others;
  taken.insert(taken.end(), mounts.begin(), mounts.end());
  for (const auto& [path, source] : libraries_) {
    bool is_covered = false;
    for (const Mount& other : taken) {
      if (!is_within(path, other.target)) continue;
      // bubblewrap would make the folder, and follow any link that a task has left on the way.
      const fs::path below = other.source / path.lexically_relative(other.target);
      if (other.is_writable || !fs::is_directory(below)) refuse_place(path, other.target);
      is_covered = true;
    }
    // Nothing can be made in a read-only mount, so a library that has links or other mounts in it is copied.
    const auto is_inside = [&](const fs::path& inner) { return inner != path && is_within(inner, path); };
    if (std::ranges::any_of(taken, is_inside, &Mount::target) ||
        std::ranges::any_of(links_, [&](const auto& link) { return is_inside(link.first); }) ||
        std::ranges::any_of(libraries_, [&](const auto& library) { return is_inside(library.first); })) {
      if (is_covered) refuse_place(path, path);
      copy_library(source, root / path.relative_path());
      const auto checkout = std::ranges::find(checkouts_, path, &UnpackedCheckout::path);
      if (checkout != checkouts_.end()) checkout->shown = root / path.relative_path();
    } else {
      mounts.push_back({source, path});
      check_not_hidden(root, mounts.back());
    }
  }
  for (const Mount& mount : taken) check_not_hidden(root, mount);
  taken.insert(taken.end(), mounts.begin(), mounts.end());
  make_links(root, taken);
  return mounts;
}

std::vector<Mount> TaskView::libraries_beside(const std::vector<Mount>& others) const {
  std::vector<Mount> mounts;
  for (const auto& [path, source] : libraries_) {
    const auto overlaps = [&](const fs::path& other) { return is_within(path, other) || is_within(other, path); };
    if (std::ranges::any_of(others, overlaps, &Mount::target)) return {};
    mounts.push_back({source, path});
  }
  if (!mounts.empty() && !tvm_ffi_.empty()) mounts.push_back({tvm_ffi_, tvm_ffi_});
  return mounts;
}

void TaskView::lay_out_as_copies(const fs::path& root) {
  unpack_own(root);
  for (const auto& [path, source] : libraries_) copy_library(source, root / path.relative_path());
  make_links(root, {});
}

}  // namespace lark
