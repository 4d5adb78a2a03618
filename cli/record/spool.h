// What the program's processes have left for us. The other side is python/record_site/lark_record/spool.py.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "common/files.h"

namespace lark::record {

struct RecordedTask {
  std::string name;  // of its file, which ends in a hash of the launch
  std::string text;
  fs::path data;  // empty if the text has all of its integers
  std::string kernel;
  std::string defined_in;
  std::string op;       // if it calls a compiled op
  std::string package;  // that it imports, or whose code called the op
  fs::path root;        // the folder that holds the package
  std::string device;   // empty if there was no GPU
  double time = 0;
};

struct Spool {
  // In the order in which they were launched.
  std::vector<RecordedTask> tasks;
  // Launches by what became of them, then by reason, then by kernel.
  std::map<std::string, std::map<std::string, std::map<std::string, std::size_t>>> counts;

  std::size_t total(const std::string& kind) const;
};

Spool read_spool(const fs::path& folder);

}  // namespace lark::record
