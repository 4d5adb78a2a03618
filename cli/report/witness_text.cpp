// Words for a witness.
#include "cli/report/witness_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "common/text.h"

namespace lark {
namespace {

using nlohmann::json;

constexpr std::size_t kMostValuesShown = 6;

std::string show_value(const json& value) {
  if (value.is_number_float()) return fmt::format("{:.7g}", value.get<double>());
  return value.is_string() ? value.get<std::string>() : value.dump();
}

// "thread 3", or "thread (3, 1)". Trailing axes are left out where they are 0, also in all of `peers`.
std::string show_position(std::string_view noun, const json& access, const std::string& key, const json& peers = {}) {
  auto axes = access.at(key).get<std::vector<std::int64_t>>();
  const auto uses_last_axis = [&](const json& other) {
    const auto theirs = other.value(key, std::vector<std::int64_t>());
    return axes.size() <= theirs.size() && theirs[axes.size() - 1] != 0;
  };
  while (axes.size() > 1 && axes.back() == 0 && std::none_of(peers.begin(), peers.end(), uses_last_axis))
    axes.pop_back();
  return axes.size() == 1 ? fmt::format("{} {}", noun, axes[0]) : fmt::format("{} ({})", noun, fmt::join(axes, ", "));
}

bool differ_in(const json& accesses, const std::string& key) {
  return std::any_of(accesses.begin(), accesses.end(),
                     [&](const json& access) { return access.value(key, json()) != accesses[0].value(key, json()); });
}

// "input x: all 1, but [3] = 0.5".
std::string show_input(const json& input) {
  const std::string name = input.at("buffer");
  const json& values = input.at("values");
  std::vector<std::string> exceptions;
  for (std::size_t i = 0; i < std::min(values.size(), kMostValuesShown); ++i) {
    exceptions.push_back(fmt::format("[{}] = {}", values[i].at(0).dump(), show_value(values[i].at(1))));
  }
  if (values.size() > kMostValuesShown)
    exceptions.push_back(fmt::format("{} more (see --json)", values.size() - kMostValuesShown));
  return fmt::format("input {}: all {}, but {}", name, show_value(input.at("fill")), fmt::join(exceptions, ", "));
}

}  // namespace

std::string show_actor(const json& access, const json& all) {
  std::vector<std::string> who;
  if (access.contains("step") && differ_in(all, "step")) who.push_back("step " + access.at("step").dump());
  if (access.contains("thread")) {
    if (access.contains("program") && (all.size() == 1 || differ_in(all, "program"))) {
      who.push_back(show_position("block", access, "program", all));
    }
    who.push_back(show_position("thread", access, "thread", all));
  } else {
    if (access.contains("program")) who.push_back(show_position("program", access, "program"));
    if (access.contains("lane")) who.push_back("lane " + access.at("lane").dump());
  }
  return fmt::to_string(fmt::join(who, ", "));
}

std::string show_access(const json& access, const json& all) {
  return trim(show_actor(access, all) + " " + access.value("action", ""));
}

std::vector<std::string> describe_values(const json& witness) {
  std::vector<std::string> lines;
  // The message gives the cell and both values.
  for (const auto& [key, label] : {std::pair{"got_formula", "kernel:    "}, std::pair{"want_formula", "reference: "}}) {
    if (witness.contains(key)) lines.push_back(label + show_value(witness.at(key)));
  }
  std::map<std::string, std::vector<std::string>> uniform;  // inputs by their one value
  for (const json& input : witness.value("inputs", json::array())) {
    if (input.at("values").empty()) {
      uniform[show_value(input.at("fill"))].push_back(input.at("buffer"));
    } else {
      lines.push_back(show_input(input));
    }
  }
  for (const auto& [fill, names] : uniform)
    lines.push_back(fmt::format("input {}: all {}", fmt::join(names, ", "), fill));
  if (witness.contains("config")) lines.push_back("autotune config: " + show_value(witness.at("config")));
  return lines;
}

}  // namespace lark
