// Which files of a checkout a capture opened, and whether another checkout has the same.
//
// The kernel tells us, through inotify. So compilers and native code count too, and a task cannot hide what it opens.
// What other workers open in the same copy meanwhile is counted as well, which only costs a later capture.
// Lookups and listings leave no trace, so the names of all files count as read.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/files.h"
#include "common/protocol.pb.h"

namespace lark {

struct UnpackedCheckout {
  fs::path path;   // on the client
  fs::path entry;  // in the cache, with `files`, `withheld` and the index
  fs::path shown;  // the files that capture sees: those, or a copy
};

// Hashes each of the files, so that nobody need open one for that later.
void index_checkout(const fs::path& files, const fs::path& entry);

bool has_same_reads(const std::vector<UnpackedCheckout>& checkouts, const pb::Reads& earlier);

class ReadWatch {
 public:
  explicit ReadWatch(const std::vector<UnpackedCheckout>& checkouts);

  // With no listing if the kernel may have left anything out.
  pb::Reads reads() const;

 private:
  std::string listing_;
  std::map<std::string, std::string> hashes_;  // by the client's path
  Descriptor events_;
  std::map<int, std::string> folders_;  // the client's path of each watch
};

}  // namespace lark
