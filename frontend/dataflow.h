// What each value of a kernel is computed from, with its calls inlined.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/mlir.h"

namespace lark::frontend::triton {

using NodeId = std::size_t;

// The names of nodes that are no operation: a value that a loop carries, and one that any of several branches gives.
inline constexpr const char* kCarried = "carried";
inline constexpr const char* kMerged = "merged";

struct Node {
  std::string name;
  const mlir::Operation* op = nullptr;
  const mlir::Type* type = nullptr;
  Place place;  // In the user's source: within Triton's library, that of the call.
  std::vector<NodeId> inputs;
  std::vector<NodeId> users;
  std::optional<std::int64_t> trips;  // Of a carried value's loop, if its bounds are constants.
  // What else it may decide: as a condition or a bound, all that is computed under it and the tiles that are used
  // there.
  std::vector<NodeId> steers = {};
};

struct Dataflow {
  std::vector<Node> nodes;
  bool complete;  // False if some call was too deep to inline.
};

// The nodes point into `module`.
Dataflow dataflow(const mlir::Module& module);

// Whether a value has several elements, or points to a block of them.
bool is_tile(const mlir::Type& type);

// The loads of a scalar that no tile or load depends on, by its value or by a branch or loop. Only one thread's copy
// matters.
std::set<const mlir::Operation*> private_loads(const mlir::Module& module);

}  // namespace lark::frontend::triton
