// Every kernel in a library's sources. Nothing of the library is run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/scan/definition.h"
#include "common/files.h"

namespace lark::scan {

// All definitions of one name in one file: its overloads, specialisations and conditional forms.
struct Kernel : Definition {
  std::string file;  // from the library's top
};

struct Unreadable : Flaw {
  std::string file;
};

struct Inventory {
  std::vector<Kernel> kernels;          // by file and line
  std::map<std::string, int> left_out;  // the kernels in each folder or file that `left_out_as` names
  std::vector<Unreadable> unreadable;   // their kernels are listed as far as they could be told
  int device_functions = 0;             // in Triton and Gluon
};

// Of the files below `scope`, which is `top` or lies within it. Both are real paths. A release is scanned once, and
// remembered in the cache folder. Throws InputError if there is too much to look through.
Inventory inventory_of(const fs::path& top, const fs::path& scope, const fs::path& cache_dir, bool is_release);

// The folder of tests, benchmarks, examples or others' code that a file lies in, or the file if it is a test, or "".
std::string left_out_as(const fs::path& top, const fs::path& file);

}  // namespace lark::scan
