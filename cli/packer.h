// Packs what a task may read into bundles, so that workers need none of the client's files.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "cli/libraries.h"
#include "cli/named_files.h"
#include "cli/task_entry.h"
#include "common/bundle_shelf.h"
#include "common/config.h"

namespace lark {

// It reads each file once, so it serves one batch of tasks.
class Packer {
 public:
  // If config.coordinator is empty, the workers are taken to share config.cache_dir.
  Packer(const Config& config, LibraryRoots& roots);

  // Fills task.files, given the task's paths and the entry's roots. It changes whenever a file that capture can read
  // does. Those in task.files().bundles() are to be uploaded.
  std::optional<pb::Problem> pack(const TaskEntry& entry, pb::Task& task);
  std::string bundle(const std::string& hash) const { return shelf_.get(hash); }

 private:
  struct PackedTree {
    pb::Tree tree;
    bool uses_tvm_ffi = false;
  };

  pb::TaskFiles files_for(const NamedFiles::Question& question);
  std::string release_name(const fs::path& path) const;
  const Selection& checkout_files(const fs::path& top);
  // `extra` are files of the task that lie in the library, and that it would not hold otherwise.
  const PackedTree& packed(const fs::path& top, const std::set<fs::path>& extra);
  PackedTree pack_tree(const fs::path& top, const std::set<fs::path>& extra);
  PackedTree release_in_place(const fs::path& top) const;
  std::vector<fs::path> folders_of(const Library& library, const fs::path& root) const;

  const Config& config_;
  LibraryRoots& roots_;
  BundleShelf shelf_;
  fs::path real_cache_;
  NamedFiles named_;
  std::map<NamedFiles::Question, pb::TaskFiles> answers_;
  std::map<fs::path, Selection> checkouts_;
  std::map<std::pair<fs::path, std::set<fs::path>>, PackedTree> trees_;
};

}  // namespace lark
