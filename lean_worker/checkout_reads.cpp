// An index is a SHA-256 of the rest, then for each file its SHA-256, `x` or `-`, its name and a zero byte.
#include "lean_worker/checkout_reads.h"

#include <fmt/format.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <sstream>

#include "common/hash.h"

namespace lark {
namespace {

constexpr const char* kIndexName = "index-1";
constexpr std::size_t kHashLength = 64;

std::string sealed_index(const UnpackedCheckout& checkout) {
  for (const bool is_again : {false, true}) {
    const fs::path file = checkout.entry / kIndexName;
    const std::string text = fs::exists(file) ? read_file(file) : "";
    std::string index = text.substr(std::min(kHashLength, text.size()));
    if (text.starts_with(sha256(index))) return index;
    if (!is_again) index_checkout(checkout.entry / "files", checkout.entry);
  }
  throw std::runtime_error("cannot write an index in " + checkout.entry.string());
}

// Returns the listing.
std::string load_indices(const std::vector<UnpackedCheckout>& checkouts, std::map<std::string, std::string>& hashes) {
  std::string names;
  for (const UnpackedCheckout& checkout : checkouts) {
    names += sha256(checkout.path.native()) + sha256(read_file(checkout.entry / "withheld"));
    std::istringstream records(sealed_index(checkout));
    for (std::string record; std::getline(records, record, '\0');) {
      names.append(record, kHashLength).push_back('\0');
      // Of two that lie one in the other, each may have the file.
      hashes[checkout.path.native() + '/' + record.substr(kHashLength + 1)].append(record, 0, kHashLength);
    }
  }
  return sha256(names);
}

}  // namespace

void index_checkout(const fs::path& files, const fs::path& entry) {
  std::map<std::string, std::string> records;
  for (const auto& file : fs::recursive_directory_iterator(files)) {
    if (!file.is_regular_file()) continue;
    const bool is_program = (file.status().permissions() & fs::perms::owner_exec) != fs::perms::none;
    records[file.path().native().substr(files.native().size() + 1)] = sha256_of_file(file) + (is_program ? 'x' : '-');
  }
  std::string index;
  for (const auto& [name, record] : records) index += record + name + '\0';
  const TempFolder partial(entry);
  write_file(partial.path() / kIndexName, sha256(index) + index);
  fs::rename(partial.path() / kIndexName, entry / kIndexName);
}

bool has_same_reads(const std::vector<UnpackedCheckout>& checkouts, const pb::Reads& earlier) {
  std::map<std::string, std::string> hashes;
  return load_indices(checkouts, hashes) == earlier.listing() &&
         std::ranges::all_of(earlier.files(), [&](const auto& file) { return hashes[file.first] == file.second; });
}

ReadWatch::ReadWatch(const std::vector<UnpackedCheckout>& checkouts) {
  if (checkouts.empty()) return;
  listing_ = load_indices(checkouts, hashes_);
  events_ = Descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  for (const UnpackedCheckout& checkout : checkouts) {
    const std::string top = checkout.path.native() + '/';
    std::set<std::string> folders;
    for (const auto& [file, hash] : hashes_) {
      if (file.starts_with(top)) folders.insert(file.substr(0, file.rfind('/') + 1));
    }
    for (const std::string& folder : folders) {
      const fs::path shown = checkout.shown / folder.substr(top.size());
      // A file of a copy can be moved away, and opened there.
      const int watch = inotify_add_watch(events_.get(), shown.c_str(), IN_OPEN | IN_MOVED_FROM);
      // The user has a limit on watches. Two checkouts with the same contents share their files, and so each watch.
      if (watch < 0 || !folders_.emplace(watch, folder).second) listing_.clear();
    }
  }
}

pb::Reads ReadWatch::reads() const {
  pb::Reads reads;
  if (listing_.empty()) return reads;
  std::vector<char> buffer(std::size_t{64} << 10);
  for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(events_.get(), buffer.data(), buffer.size()))) > 0;) {
    for (const char* next = buffer.data(); next < buffer.data() + size;) {
      inotify_event event{};
      std::memcpy(&event, next, sizeof event);
      const char* name = next + sizeof event;
      next = name + event.len;
      if ((event.mask & IN_Q_OVERFLOW) != 0) return {};
      const auto file = event.len == 0 ? hashes_.end() : hashes_.find(folders_.at(event.wd) + name);
      if (file != hashes_.end()) (*reads.mutable_files())[file->first] = file->second;
    }
  }
  // If there was nothing at all, this file system may not tell.
  if (!reads.files().empty()) reads.set_listing(listing_);
  return reads;
}

}  // namespace lark
