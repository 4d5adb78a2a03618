// Builds the messages that say why a task is not proved.
#pragma once

#include <string>

#include "common/protocol.pb.h"

namespace lark {

inline pb::Problem make_problem(pb::Verdict verdict, const std::string& message, const std::string& file = "",
                                int line = 0) {
  pb::Problem problem;
  problem.set_verdict(verdict);
  problem.set_message(message);
  problem.set_file(file);
  problem.set_line(line);
  return problem;
}

inline pb::Outcome outcome_of(const pb::Problem& problem) {
  pb::Outcome outcome;
  *outcome.mutable_problem() = problem;
  return outcome;
}

inline pb::Result result_of(const pb::Problem& problem) {
  pb::Result result;
  result.set_verdict(problem.verdict());
  *result.mutable_problem() = problem;
  return result;
}

}  // namespace lark
