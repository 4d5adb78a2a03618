// Chooses tasks by name, as --only and --skip do.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace lark {

// As in a shell, but `*` also crosses `/`. A name always matches itself, whatever characters it has.
bool matches_glob(const std::string& glob, const std::string& name);

struct NameFilter {
  std::vector<std::string> only;
  std::vector<std::string> skip;

  bool selects(const std::string& name) const;
  // Throws InputError if a glob matches none of the names, or if none is left.
  void check(const std::set<std::string>& names) const;
};

}  // namespace lark
