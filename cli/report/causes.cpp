// Two results have one cause if their reasons differ only in numbers and paths.
#include "cli/report/causes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>

#include "cli/report/escape.h"
#include "cli/report/wording.h"
#include "common/text.h"

namespace lark::reports {
namespace {

constexpr std::size_t kLongestCause = 200;

std::string own_cause(const Document& result) {
  const Document& problem = field(result, "problem");
  if (!text(problem, "obligation").empty()) {
    return fmt::format("no proof rules out {}, and no counterexample was found", text(problem, "obligation"));
  }
  if (!list(result, "open_goals").empty()) {
    return fmt::format("no proof was found for a goal of kind {}", text(list(result, "open_goals")[0], "kind"));
  }
  const std::string message = trim(problem.is_object() ? text(problem, "message") : text(result, "reason"));
  return message.empty() ? "no reason was recorded" : message.substr(0, message.find('\n'));
}

// Digits inside a name, as in `e4m3`, stay.
std::string without_numbers(std::string_view word) {
  std::string general;
  bool in_name = false;
  for (const unsigned char c : word) {
    const bool is_digit = std::isdigit(c) != 0;
    if (!is_digit) in_name = std::isalpha(c) != 0 || c == '_';
    if (!is_digit || in_name) {
      general += static_cast<char>(c);
    } else if (!general.ends_with('N')) {
      general += 'N';
    }
  }
  return general;
}

std::string generalised(const std::string& cause) {
  std::istringstream line(cause);
  std::vector<std::string> words;
  for (std::string word; line >> word;) {
    const auto holds = [&](const char* part) { return word.find(part) != std::string::npos; };
    const bool is_path = (holds("/") && holds(".")) || holds(".py:") || holds(".cu:") || holds(".cuh:");
    words.push_back(is_path ? "FILE" : without_numbers(word));
  }
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace

std::vector<Cause> causes_of(const Document& document) {
  std::vector<Cause> causes;
  std::map<std::pair<std::string, std::string>, std::size_t> known;
  const Document& results = list(document, "results");
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string verdict = text(results[i], "verdict");
    if (has_proof(results[i]) || verdict == "refuted") continue;
    const std::string own = shortened(own_cause(results[i]), kLongestCause);
    const std::string general = shortened(generalised(own_cause(results[i])), kLongestCause);
    const auto [entry, is_first] = known.try_emplace({verdict, general}, causes.size());
    if (is_first) causes.push_back({verdict, own, {}});
    Cause& cause = causes[entry->second];
    if (cause.words != own) cause.words = general;
    cause.results.push_back(i);
  }
  std::ranges::stable_sort(causes, std::greater<>(), [](const Cause& cause) { return cause.results.size(); });
  return causes;
}

}  // namespace lark::reports
