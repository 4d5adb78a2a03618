// Finds the `__global__` definitions in CUDA and HIP text, with no compiler and no include folders.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "cli/scan/definition.h"

namespace lark::scan {

// The words that make a function a kernel.
using Markers = std::set<std::string, std::less<>>;
constexpr std::string_view kGlobal = "__global__";

// Adds the text's macros that stand for `__global__` and attributes.
void add_markers(std::string_view text, Markers& markers);

// All branches of conditionals are read, but for `#if 0`.
Definitions cuda_kernels(std::string_view text, const Markers& markers, const std::string& language,
                         int first_line = 1);

}  // namespace lark::scan
