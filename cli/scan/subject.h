// A library that has been found on disk, as the subject of a scan.
#pragma once

#include <string>

#include "cli/scan/tally.h"
#include "cli/task_entry.h"
#include "common/config.h"

namespace lark::scan {

struct Subject {
  // Throws InputError if the library is all of a folder such as /tmp.
  Subject(const Library& library, const fs::path& root);

  // With no task yet.
  Tally tally(const Config& config) const;

  std::string source_by_path(const Json& place) const;
  // These take the results of a run in this folder and on this machine, whose paths say which file is meant.
  bool is_launched_by(const Json& results) const;
  void add_run(Tally& tally, const Json& results) const;
  // Saved results say it by their library's name and by `source`. Returns the libraries of those that counted.
  std::vector<Json> add_saved(Tally& tally, const Json& results) const;

  Library library;
  fs::path top;    // from which its files are named
  fs::path scope;  // the folder that is scanned
  std::string name;
};

}  // namespace lark::scan
