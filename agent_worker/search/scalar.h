// Machine integers and pointers as terms, with the arithmetic of lean/Lark/Spec/Word.lean.
#pragma once

#include <optional>
#include <string_view>

#include "agent_worker/search/term.h"

namespace lark::search {

// A float, and whatever is computed from one, is kUnknown: it may be anything.
struct Scalar {
  enum Kind { kUnknown, kInteger, kPointer };

  Kind kind = kUnknown;
  int width = 0;
  Term value = 0;  // In two's complement range, or 0 or 1 for one bit. A pointer's is its offset in bytes.
  Term alloc = 0;

  // `value` wraps.
  static Scalar integer(int width, const Term& value);
  static Scalar any(int width);
  static Scalar boolean(const Term& value) { return {kInteger, 1, value}; }

  // The number that its bits stand for. An unknown gives a guess.
  Term number(bool is_signed) const;
  Term truth() const;
};

Scalar select(const Term& condition, const Scalar& a, const Scalar& b);

// Moves a pointer by `count` elements of `size` bytes.
Scalar advance(const Scalar& pointer, const Term& count, std::int64_t size);

// By the names of Triton/Ops/Pointwise.lean. Any other operation gives an unknown.
Scalar apply(std::string_view op, Scalar a, Scalar b);

// When `apply` is undefined, for an operation that can be.
std::optional<Term> undefined_when(std::string_view op, const Scalar& a, const Scalar& b);

}  // namespace lark::search
