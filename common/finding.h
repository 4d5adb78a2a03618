// A finding as reports and reproducers see it.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "common/protocol.pb.h"

namespace lark {

// Adds to the witness what Lean does not know: the sizes, and the autotune config if there is one.
inline nlohmann::json complete_finding(const pb::Finding& finding, const std::string& sizes_json,
                                       const std::string& config) {
  auto complete = nlohmann::json::parse(finding.json());
  complete["witness"]["sizes"] = sizes_json.empty() ? nlohmann::json::object() : nlohmann::json::parse(sizes_json);
  if (!config.empty()) complete["witness"]["config"] = config;
  return complete;
}

}  // namespace lark
