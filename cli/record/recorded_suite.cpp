// Each recording has a suite file of its own, so an earlier one is never rewritten.
#include "cli/record/recorded_suite.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "cli/file_kinds.h"
#include "cli/libraries.h"
#include "cli/library_files.h"
#include "cli/report.h"
#include "cli/scan/library_argument.h"
#include "common/bundle.h"

namespace lark::record {
namespace {

bool is_taken(const fs::path& file) { return fs::exists(fs::symlink_status(file)); }

// Within one repository the path is relative, so that the tasks can be committed.
std::string path_from(const fs::path& folder, const fs::path& checkout) {
  const fs::path real = fs::weakly_canonical(checkout);
  for (fs::path up = folder; up.has_relative_path(); up = up.parent_path()) {
    if (fs::exists(up / ".git")) return is_within(real, up) ? real.lexically_relative(folder) : real;
  }
  return real;
}

YAML::Node library_yaml(const Library& library, const fs::path& folder) {
  YAML::Node node;
  const auto about = library_json(library);
  if (about.contains("pypi")) {
    for (const char* key : {"pypi", "version", "sha256"}) node[key] = about.at(key).get<std::string>();
  } else if (about.contains("git")) {
    node["git"] = about.at("git").get<std::string>();
    node["ref"] = about.at("commit").get<std::string>();
  } else {
    node["path"] = path_from(folder, library.checkout);
  }
  if (!library.flags.empty()) node["flags"] = library.flags;
  if (!library.sources.empty()) node["sources"] = library.sources;
  return node;
}

}  // namespace

RecordedSuite::RecordedSuite(const Config& config, fs::path folder, std::vector<FoundLibrary> given)
    : config_(config), folder_(std::move(folder)), given_(given.size()) {
  for (FoundLibrary& found : given) {
    if (found.library.name.empty()) found.library.name = found.library.checkout.filename();
    while (std::ranges::any_of(libraries_,
                               [&](const FoundLibrary& other) { return other.library.name == found.library.name; })) {
      found.library.name += "_";
    }
    libraries_.push_back(std::move(found));
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (names_suite(entry.path()) && entry.is_regular_file()) earlier_suites_ += read_file(entry.path());
  }
}

bool RecordedSuite::registers(const fs::path& root, const std::string& op) {
  const auto [known, is_new] = registrations_.try_emplace(root);
  if (is_new && !is_catch_all(root)) {
    for (const fs::path& file : files_of_checkout(top_of_library(root), config_.cache_dir).files) {
      const std::string text = kind_of_file(file.filename()) == FileKind::kCpp ? read_file(file) : "";
      if (text.find("TORCH_LIBRARY") != std::string::npos) known->second += text;
    }
  }
  return known->second.find('"' + op) != std::string::npos;
}

std::size_t RecordedSuite::library_at(const RecordedTask& task) {
  const fs::path package = task.root / task.package;
  Library library;
  library.name = task.package;
  library.checkout = fs::exists(package / "__init__.py") ? package : task.root;
  for (std::size_t i = 0; i < libraries_.size(); ++i) {
    if (libraries_[i].root == task.root && (!is_catch_all(task.root) || libraries_[i].library.name == task.package))
      return i;
    if (libraries_[i].library.name == library.name) library.name += fmt::format("_{}", libraries_.size());
  }
  libraries_.push_back({library, task.root});
  return libraries_.size() - 1;
}

std::optional<std::size_t> RecordedSuite::library_of(const RecordedTask& task) {
  const auto has_it = [&](const fs::path& root) {
    if (!task.op.empty()) return registers(root, task.op);
    return !task.package.empty() &&
           (fs::is_directory(root / task.package) || fs::exists(root / (task.package + ".py")));
  };
  for (std::size_t i = 0; i < given_; ++i) {
    if (has_it(libraries_[i].root)) return i;
  }
  if (task.root.empty() || !has_it(task.root)) return std::nullopt;
  return library_at(task);
}

bool RecordedSuite::has_sources(const RecordedTask& task) {
  return (task.op.empty() && task.package.empty()) || library_of(task);
}

bool RecordedSuite::add(const RecordedTask& task) {
  const std::string file = task.name + ".py";
  if (!task.data.empty() && !is_taken(folder_ / task.data.filename()))
    fs::copy_file(task.data, folder_ / task.data.filename());
  if (!is_taken(folder_ / file)) write_file(folder_ / file, task.text);
  if (earlier_suites_.find(file) != std::string::npos) return false;
  entries_.push_back({file, library_of(task), task.device.empty() ? config_.device : task.device});
  return true;
}

std::optional<fs::path> RecordedSuite::write() const {
  if (entries_.empty()) return std::nullopt;
  YAML::Node suite;
  suite["format"] = 1;
  for (std::size_t i = 0; i < libraries_.size(); ++i) {
    if (i >= given_ && std::ranges::count(entries_, std::optional(i), &Entry::library) == 0) continue;
    YAML::Node node = library_yaml(libraries_[i].library, folder_);
    for (std::size_t other = 0; other < given_; ++other) {
      if (other != i) node["requires"].push_back(libraries_[other].library.name);
    }
    suite["libraries"][libraries_[i].library.name] = node;
  }
  suite["device"] = entries_.front().device;
  for (const Entry& entry : entries_) {
    YAML::Node task;
    task.SetStyle(YAML::EmitterStyle::Flow);
    task["path"] = entry.file;
    if (entry.library) task["library"] = libraries_[*entry.library].library.name;
    if (entry.device != entries_.front().device) task["device"] = entry.device;
    suite["tasks"].push_back(task);
  }
  fs::path file = folder_ / "recorded.yaml";
  for (int number = 2; is_taken(file); ++number) file = folder_ / fmt::format("recorded-{}.yaml", number);
  write_file(file, "# Written by `lark record`.\n" + YAML::Dump(suite) + "\n");
  return file;
}

}  // namespace lark::record
