// Finds the folder from which each task imports the library under test.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/task_entry.h"
#include "common/config.h"

namespace lark {

// Reads `PATH`, `PROJECT==VERSION` or `git+URL[@REF]`, each with an optional `NAME=` before it. Without that, only a
// release has a name. Throws InputError.
Library parse_library(const std::string& text);

// Applies one --library flag. With a name it replaces the library of that name. Without, it replaces the only library,
// or of several those whose package it holds, and also serves tasks that have none. Throws InputError if it fits none.
void replace_library(const std::string& flag, std::vector<TaskEntry>& tasks);

// The folder in a checkout that holds the package: the checkout, its python/ or src/, or the parent of a package.
fs::path root_in_checkout(const Library& library);
// The same in any folder, if the package is there.
std::optional<fs::path> folder_with_package(const fs::path& checkout, const Library& library);

// What Python imports the library as, going by its names.
std::string package_of(const Library& library);
std::string as_package_name(const std::string& name);

// The folder from which results name a library's files: its root, or the project around a root in python/ or src/.
fs::path top_of_library(const fs::path& root);

class LibraryRoots {
 public:
  // `announce` tells the user of a download.
  LibraryRoots(const Config& config, std::function<void(const std::string&)> announce)
      : config_(config), announce_(std::move(announce)) {}

  // Sets the task's roots. Downloads a release if it is not in the cache. Each is tried once.
  std::optional<pb::Problem> locate(TaskEntry& task);
  // The same for one library, whose version, hash, commit and checkout it fills in. Throws InputError.
  fs::path root_of(Library& library);
  // The release that capture loads JIT builds with, if it can be had.
  std::optional<fs::path> tvm_ffi();

 private:
  struct Found {
    Library library;
    fs::path root;
    std::string trouble;  // if there is no root
  };

  fs::path look_for(Library& library) const;
  fs::path fetch_release(Library& library) const;
  // What lark_verify.fetch prints.
  std::string fetch(const Library& library, const std::vector<std::string>& release) const;
  // Says whether to stop, and tells the user what is being got once that takes a while.
  std::function<bool()> announcing(const std::string& what) const;

  const Config& config_;
  std::function<void(const std::string&)> announce_;
  std::map<std::string, Found> found_;
  std::optional<fs::path> tvm_ffi_;  // once it has been tried; empty if it cannot be had
};

}  // namespace lark
