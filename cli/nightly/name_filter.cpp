// Globs over task names.
#include "cli/nightly/name_filter.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "common/text.h"

namespace lark {
namespace {

constexpr std::size_t kMostNamesListed = 8;

std::string no_such_task(const std::string& glob, const std::set<std::string>& names) {
  std::string word = glob;
  std::erase(word, '*');
  const std::string start = fmt::format("no task's name matches '{}'; ", glob);
  const auto holds_word = [&](const std::string& name) {
    return lowercase(name).find(lowercase(word)) != std::string::npos;
  };
  if (const auto near = std::ranges::find_if(names, holds_word); near != names.end() && !word.empty()) {
    return start + fmt::format("did you mean '{}'?", *near);
  }
  std::vector<std::string> known(names.begin(), names.end());
  const std::size_t before_advice = unknown_word("", word, {}).size() + 2;
  const std::string advice = unknown_word("", word, known).substr(before_advice);
  if (known.size() <= kMostNamesListed || advice.ends_with('?')) return start + advice;
  return start + fmt::format("there are {} names, from '{}' to '{}'", known.size(), known.front(), known.back());
}

}  // namespace

bool matches_glob(const std::string& glob, const std::string& name) {
  return glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
}

bool NameFilter::selects(const std::string& name) const {
  const auto matches = [&](const std::string& glob) { return matches_glob(glob, name); };
  return (only.empty() || std::ranges::any_of(only, matches)) && std::ranges::none_of(skip, matches);
}

void NameFilter::check(const std::set<std::string>& names) const {
  if (names.empty()) return;
  for (const auto& [flag, globs] : {std::pair{"--only", &only}, std::pair{"--skip", &skip}}) {
    for (const std::string& glob : *globs) {
      if (std::ranges::any_of(names, [&](const std::string& name) { return matches_glob(glob, name); })) continue;
      throw InputError(fmt::format("{}: {}", flag, no_such_task(glob, names)));
    }
  }
  if (std::ranges::none_of(names, [&](const std::string& name) { return selects(name); })) {
    throw InputError("--skip leaves no task");
  }
}

}  // namespace lark
