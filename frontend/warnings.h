// Finds what exact arithmetic cannot see in a kernel: an exp of unshifted scores, and a long sum in 16 bits.
// These are patterns, so they can miss and they can be wrong. They change no verdict.
#pragma once

#include <vector>

#include "frontend/mlir.h"
#include "frontend/translate.h"

namespace lark::frontend {

// In the order of their places, and one of a kind for each line.
std::vector<Warning> find_warnings(const std::vector<const mlir::Module*>& kernels);

}  // namespace lark::frontend
