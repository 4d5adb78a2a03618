// One task of a run, as the command line and the suites ask for it.
#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "common/files.h"
#include "common/protocol.pb.h"

namespace lark {

// A pinned release if `pypi` is set, else a checkout.
struct Library {
  std::string name;
  std::string pypi;
  std::string version;
  std::string sha256;
  fs::path checkout;
  std::vector<std::string> flags;    // for its C++ and CUDA sources
  std::vector<std::string> sources;  // where those are, from its root
  std::string file;                  // where a suite names it
  int line = 0;
};

struct TaskEntry {
  std::string name;
  fs::path path;
  fs::path reference;  // a KernelBench problem, if `path` is a solution to one
  nlohmann::json sizes = nlohmann::json::object();
  nlohmann::json search = nlohmann::json::object();  // ranges to search for a fault, besides the launch at `sizes`
  std::string device;                                // empty for the configured one
  std::optional<Library> library;
  fs::path library_root;          // once it has been found
  std::vector<Library> required;  // the libraries that `library` requires
  std::vector<fs::path> required_roots;
  std::map<std::string, std::string> env;
  std::vector<fs::path> files;  // further files and folders that it may read
  bool wants_certificate = false;
  bool capture_only = false;  // only its launches are wanted
  // For a task from another machine: a line of one of its files, if the farm has it.
  std::function<std::optional<std::string>(const std::string&, int)> quote;
  // Set as soon as it is known, which for a bad path or suite is before any job runs.
  std::optional<pb::Result> result;
};

}  // namespace lark
