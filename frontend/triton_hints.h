// Reads multiple_of, max_contiguous and max_constancy, which Triton keeps as attributes of the operation that makes
// the value. Each becomes a check of that value.
#pragma once

#include <string>
#include <vector>

#include "frontend/triton_site.h"

namespace lark::frontend::triton {

inline const std::vector<std::string> kHints = {"tt.divisibility", "tt.contiguity", "tt.constancy"};

// Also true of a hint about a region's argument, such as "tt.divisibility_arg1".
bool is_hint(const std::string& attribute);

// Checks what the attributes of `holder` whose names end in `suffix` promise of `value`.
void check_hints(const Site& site, const mlir::Operation& holder, const std::string& suffix, mlir::ValueId value);

}  // namespace lark::frontend::triton
