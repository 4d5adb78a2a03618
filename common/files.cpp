// Whole files, descriptors and temporary folders.
#include "common/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace lark {
namespace {

[[noreturn]] void fail(const char* action, const fs::path& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), action + path.string());
}

void make_removable(const fs::path& folder) {
  std::error_code error;
  if (!fs::is_directory(fs::symlink_status(folder, error))) return;
  fs::permissions(folder, fs::perms::owner_all, error);
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    make_removable(entry->path());
  }
}

}  // namespace

std::string read_file(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) fail("cannot read ", path);
  std::string data;
  std::array<char, 1 << 16> buffer;
  while (const ssize_t count = read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) fail("cannot read ", path);
    if (count > 0) data.append(buffer.data(), count);
  }
  return data;
}

void write_file(const fs::path& path, std::string_view data) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  if (file.get() < 0) fail("cannot write ", path);
  while (!data.empty()) {
    const ssize_t count = write(file.get(), data.data(), data.size());
    if (count < 0 && errno != EINTR) fail("cannot write ", path);
    if (count > 0) data.remove_prefix(count);
  }
}

void remove_folder(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return;
  make_removable(path);
  fs::remove_all(path, error);
}

void Descriptor::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot create a pipe", "");
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

TempFolder::TempFolder(const fs::path& parent) {
  std::string name = fs::absolute(parent) / "lark-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("cannot create a folder in ", parent);
  path_ = name;
}

}  // namespace lark
