// Words for a witness, on a terminal and in a report. Any of its keys may be missing.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace lark {

// "program 3, lane 5", or "block 3, thread 5". A block that all of the accesses share is left to the message.
std::string show_actor(const nlohmann::json& access, const nlohmann::json& all);
// "program 3, lane 5 writes".
std::string show_access(const nlohmann::json& access, const nlohmann::json& all);

// A line for each formula, for the inputs and for the autotune config.
std::vector<std::string> describe_values(const nlohmann::json& witness);

}  // namespace lark
