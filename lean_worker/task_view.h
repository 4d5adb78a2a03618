// Lays a task's files and libraries out, so that capture finds them at the client's paths.
#pragma once

#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/cache_entry.h"
#include "common/sandbox.h"
#include "common/workspace.h"
#include "lean_worker/checkout_reads.h"

namespace lark {

// Everything here throws InputError if the task's files are at fault.
class TaskView {
 public:
  // Gets the libraries that this machine lacks, and keeps them from being pruned.
  TaskView(const Config& config, Workspace& workspace);

  // Makes `root`, with a copy of the task's own files and with its links, to be the root of a sandbox that also holds
  // `others`. Returns the mounts that add the libraries.
  std::vector<Mount> lay_out(const fs::path& root, const std::vector<Mount>& others);
  // For no sandbox: the libraries are copied too, and each of the client's paths is to be found below `root`.
  void lay_out_as_copies(const fs::path& root);

  // The client's paths of the stand-ins, once they are laid out.
  const std::set<fs::path>& withheld() const { return withheld_; }
  // The libraries that are no releases.
  const std::vector<UnpackedCheckout>& checkouts() const { return checkouts_; }
  // Mounts for a sandbox with the libraries alone, without their links. None if one would overlap any of the others.
  std::vector<Mount> libraries_beside(const std::vector<Mount>& others) const;
  // Empty if the task has no use for it.
  const fs::path& tvm_ffi() const { return tvm_ffi_; }

 private:
  std::string bundle(const std::string& hash) const;
  fs::path unpacked(const pb::Tree& tree);
  void unpack_own(const fs::path& root);
  void check_not_hidden(const fs::path& root, const Mount& mount) const;
  void make_links(const fs::path& root, const std::vector<Mount>& mounts) const;

  const Config& config_;
  Workspace& workspace_;
  std::list<CacheEntry> held_;
  std::map<fs::path, fs::path> libraries_;  // from the client's path to ours
  std::map<fs::path, fs::path> links_;
  std::set<fs::path> withheld_;
  std::vector<UnpackedCheckout> checkouts_;
  fs::path tvm_ffi_;
};

}  // namespace lark
