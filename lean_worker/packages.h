// Stands for the packages that task code can import or run, of which the toolchain's version names only a few.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/clock.h"
#include "common/files.h"

namespace lark {

class Packages {
 public:
  // `prefix` is the conda environment.
  explicit Packages(fs::path prefix) : prefix_(std::move(prefix)) {}

  // Of conda's records, and of the files in site-packages. Those are walked again after an installation, or else once
  // a minute.
  std::string digest();

 private:
  fs::path prefix_;
  std::vector<fs::path> folders_;
  std::string digest_;
  fs::file_time_type changed_;  // the latest time of the folders that installers write to
  Stopwatch age_;
};

}  // namespace lark
