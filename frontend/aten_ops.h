// The table of the ATen ops that have a semantics.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "frontend/aten_call.h"

namespace lark::frontend::aten {

// Gives the text of the operation that a call is.
using OpReader = std::function<std::string(Call&)>;

// By overload, such as "aten.add.Tensor".
const std::map<std::string, OpReader>& op_table();

}  // namespace lark::frontend::aten
