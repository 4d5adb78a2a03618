// The integer slice of a launch: one program with symbolic ids, run once, with one symbolic lane of each operation
// and one symbolic round of each loop. Whatever is not followed becomes a guess, so that every access that a real
// program makes is one of those found here.
#pragma once

#include <string>
#include <vector>

#include "agent_worker/search/memory.h"

namespace lark::search {

struct Access {
  std::string place;
  Term happens;  // The program is in the grid, gets here, and has the lane's mask on.
  std::size_t alloc;
  Term offset;  // In bytes.
  int size;
  bool writes;
  std::string atomic;  // Its operation, if it is one.
};

struct Fault {
  std::string what;  // With its place.
  Term happens;
};

struct Program {
  std::vector<Term> ids;
  Term number;  // x counts fastest.
  Term count;   // Of the whole grid.
  std::vector<Access> accesses = {};
  std::vector<Fault> faults = {};
  // Whether it may write more than `accesses` says: an address is unknown, or an operation has no semantics.
  bool is_opaque = false;
};

// Of `(launch place name grid body)`. Each call has its own variables. Afterwards, `memory` has forgotten what the
// launch may write.
Program slice_launch(const Sexp& step, Memory& memory);

// What the reading of one operation works with.
struct Site {
  const Sexp& op;
  const Sexp& place;
  const std::vector<Tile>& operands;
  const Term& reached;
  Program& program;
  const std::vector<Term>& grid;
  Memory& memory;
  bool records;  // False in a run that only learns how a loop's values change.

  void fault(const std::string& what, const Term& when) const;
};

// The results of an operation that is not `unsupported`.
std::vector<Tile> run_operation(const Site& site);

}  // namespace lark::search
