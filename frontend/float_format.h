// The binary float formats in which literals are held.
#pragma once

#include <cstdint>
#include <string>

namespace lark::frontend {

struct FloatFormat {
  std::string name;
  int exponent_bits;
  int fraction_bits;

  // Of "f64", "f32", "f16" or "bf16", or of their Torch dtypes. Null for the 8-bit formats.
  static const FloatFormat* find(const std::string& name);
  static const FloatFormat& f32() { return *find("f32"); }

  // The distance between the floats near `value`.
  double spacing(double value) const;

  // To nearest, ties to even. As in Triton and PyTorch, a double becomes a 16-bit float by way of f32.
  double round(double value) const;

  double decode(std::uint64_t bits) const;

  // The value that MLIR prints as `literal`: decimal digits, or the bits in hexadecimal.
  double parse(const std::string& literal) const;
};

}  // namespace lark::frontend
