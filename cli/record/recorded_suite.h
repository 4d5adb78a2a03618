// The suite of one recording: it finds each task's library, and writes the tasks to the user's folder.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/record/spool.h"
#include "cli/task_entry.h"
#include "common/config.h"

namespace lark::record {

struct FoundLibrary {
  Library library;
  fs::path root;
};

class RecordedSuite {
 public:
  // A package that one of the given libraries holds is taken from there, wherever the program imported it from.
  RecordedSuite(const Config& config, fs::path folder, std::vector<FoundLibrary> given);

  // Whether LARK will find the sources of what the task calls.
  bool has_sources(const RecordedTask& task);
  // Replaces no file. Returns false if a suite in the folder has the task already.
  bool add(const RecordedTask& task);
  // Returns its path, or nothing if no task was added.
  std::optional<fs::path> write() const;

 private:
  struct Entry {
    std::string file;
    std::optional<std::size_t> library;
    std::string device;
  };

  std::optional<std::size_t> library_of(const RecordedTask& task);
  std::size_t library_at(const RecordedTask& task);
  bool registers(const fs::path& root, const std::string& op);

  const Config& config_;
  fs::path folder_;
  std::vector<FoundLibrary> libraries_;
  std::size_t given_;  // the first so many
  std::string earlier_suites_;
  std::map<fs::path, std::string> registrations_;  // the files of each root that register ops, joined
  std::vector<Entry> entries_;
};

}  // namespace lark::record
