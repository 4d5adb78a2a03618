// Turns the hints on a value into the checks of Triton/Ops/Hints.lean.
#include "frontend/triton_hints.h"

#include <algorithm>

namespace lark::frontend::triton {

bool is_hint(const std::string& attribute) {
  return std::ranges::any_of(
      kHints, [&](const std::string& hint) { return attribute == hint || attribute.starts_with(hint + "_arg"); });
}

void check_hints(const Site& site, const mlir::Operation& holder, const std::string& suffix, mlir::ValueId value) {
  const auto numbers = [&](const std::string& hint) {
    return holder.has(hint + suffix) ? holder.integers(hint + suffix) : std::vector<std::int64_t>{};
  };
  const std::vector<std::int64_t> divisors = numbers("tt.divisibility");
  const std::vector<std::int64_t> lengths = numbers("tt.contiguity");
  const std::vector<std::int64_t> constancy = numbers("tt.constancy");
  if ((divisors.empty() && lengths.empty() && constancy.empty()) || site.module().uses[value] == 0) return;

  const mlir::Type& type = site.module().types[value];
  const Value& hinted = site.values.at(value);
  const bool is_pointer = type.kind == mlir::Type::kPointer;
  if ((!is_pointer && type.kind != mlir::Type::kInteger) || hinted.vars.size() != 1 ||
      hinted.origin == Value::kFloatBits) {
    throw NoSemantics("a compiler hint about a value that is not an integer or a plain pointer");
  }
  if (hinted.origin == Value::kReordered) throw NoSemantics(kReorderedUse);
  for (const auto* list : {&divisors, &lengths, &constancy}) {
    if (std::ranges::any_of(*list, [](std::int64_t n) { return n < 1; })) throw NoSemantics("a compiler hint below 1");
  }
  const std::string holds = is_pointer ? text::list({"pointers", std::to_string(element_size(type))})
                                       : text::list({"integers", std::to_string(type.width)});
  if (!lengths.empty()) site.check(text::list({"contiguous", holds, text::numbers(lengths)}), hinted.vars);
  if (!constancy.empty()) site.check(text::list({"constant_groups", holds, text::numbers(constancy)}), hinted.vars);
  if (!divisors.empty()) {
    site.check(text::list({"multiple_of", holds, text::numbers(divisors), text::numbers(lengths)}), hinted.vars);
  }
}

}  // namespace lark::frontend::triton
