// An advisory lock between processes, which ends with its holder.
#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <chrono>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "common/files.h"
#include "common/signals.h"

namespace lark {

class FileLock {
 public:
  explicit FileLock(const fs::path& path) : file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
    if (file_.get() < 0) throw std::system_error(errno, std::generic_category(), "cannot open " + path.string());
  }

  bool try_alone() { return try_as(LOCK_EX); }
  bool try_shared() { return try_as(LOCK_SH); }

  void wait_alone() {
    while (!try_alone()) {
      if (stop_requested()) throw std::runtime_error("interrupted");
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }

 private:
  bool try_as(int mode) {
    if (flock(file_.get(), mode | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) throw std::system_error(errno, std::generic_category(), "cannot lock a file");
    return false;
  }

  Descriptor file_;
};

}  // namespace lark
