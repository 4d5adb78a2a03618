// Reads YAML files so that every mistake is an InputError with its file and line.
#pragma once

#include <yaml-cpp/yaml.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "common/files.h"

namespace lark {

// One node of a YAML file.
class Yaml {
 public:
  static Yaml load(const fs::path& file);

  bool is_mapping() const { return node_.IsMap(); }
  bool is_list() const { return node_.IsSequence(); }
  bool is_empty() const { return node_.IsNull(); }
  int line() const { return line_; }

  // A single value, quoted or not, without surrounding spaces.
  std::string text() const;
  // The same as a path: `~` is the home folder, and a relative path starts at this file's folder.
  fs::path path() const;
  std::vector<Yaml> items() const;
  // A mapping whose keys the user chooses, in order.
  std::vector<std::pair<std::string, Yaml>> entries() const;
  // A mapping with only the known keys, which may be written in any case and with `-` for `_`.
  std::map<std::string, Yaml> fields(const std::vector<std::string>& known) const;

  [[noreturn]] void fail(const std::string& message) const;

 private:
  Yaml(const YAML::Node& node, std::string file, std::string name, int line);
  std::vector<std::pair<std::string, Yaml>> entries(int depth) const;

  // Assigning to a YAML::Node would change the document.
  const YAML::Node node_;
  std::string file_;
  std::string name_;  // for messages
  int line_;
};

// Fails unless the value is 1, the only version so far of suites and config files.
void check_format(const Yaml& format);

}  // namespace lark
