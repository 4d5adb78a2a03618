// Which files may leave the user's folders. docs/sandbox.md gives the rules in words.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/files.h"

namespace lark {

enum class FileKind { kOther, kPython, kCpp, kArray, kText };

// A library names many files for tokens and keys, so these words count for nothing there.
enum class Owner { kUser, kLibrary };

// By its name. Hidden files, and those named for secrets, are kOther.
FileKind kind_of_file(const std::string& name, Owner owner = Owner::kUser);

// Whether a name is hidden, or suggests a key or a password.
bool is_private_name(const std::string& name, Owner owner = Owner::kUser);
// Whether a part of the path has such a name. The folders that hold one of `starts` do not count, nor do the cache
// folder and those above it, for a path in there.
bool is_private_path(const fs::path& path, const std::vector<fs::path>& starts, const fs::path& cache,
                     Owner owner = Owner::kUser);
// Whether the text of a file of that kind suggests one.
bool holds_secret(const fs::path& file, FileKind kind);

// Home folders, temporary folders and the like, in which files have nothing to do with each other.
bool is_catch_all(const fs::path& folder);
// Those of them that are known by their whole path.
const std::set<fs::path>& catch_all_folders();

}  // namespace lark
