// What each value of a kernel is computed from, with its calls inlined. It serves warnings, never a verdict.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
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
};

// The nodes point into `module`.
std::vector<Node> dataflow(const mlir::Module& module);

}  // namespace lark::frontend::triton
