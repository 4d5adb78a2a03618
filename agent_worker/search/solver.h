// Z3, behind one small class. No other file includes it.
#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "agent_worker/search/term.h"

namespace lark::search {

class Solver {
 public:
  enum Answer { kImpossible, kPossible, kUndecided };

  explicit Solver(std::chrono::milliseconds budget);
  ~Solver();

  // Starts a new question: can `goal` be true? One question gets only a share of the budget.
  Answer solve(const Term& goal);

  // These go on from kPossible. `minimise` says whether it is sure of the minimum, and keeps to it afterwards.
  Int value(const Term& term);
  bool minimise(const Term& objective);
  // Makes true as many of `wishes` as it easily can.
  void prefer(const std::vector<Term>& wishes);

  bool out_of_time() const;

 private:
  class Z3;
  std::unique_ptr<Z3> z3_;
};

}  // namespace lark::search
