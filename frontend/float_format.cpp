// Rounds to the binary float formats, and reads their bits.
#include "frontend/float_format.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "frontend/translate.h"

namespace lark::frontend {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

int bias(const FloatFormat& format) { return (1 << (format.exponent_bits - 1)) - 1; }

}  // namespace

const FloatFormat* FloatFormat::find(const std::string& name) {
  static const std::pair<std::string, FloatFormat> formats[] = {{"float64", {"f64", 11, 52}},
                                                                {"float32", {"f32", 8, 23}},
                                                                {"float16", {"f16", 5, 10}},
                                                                {"bfloat16", {"bf16", 8, 7}}};
  for (const auto& [dtype, format] : formats) {
    if (name == dtype || name == format.name) return &format;
  }
  return nullptr;
}

double FloatFormat::spacing(double value) const {
  return std::ldexp(1.0, std::max(std::ilogb(value), 1 - bias(*this)) - fraction_bits);
}

double FloatFormat::round(double value) const {
  if (fraction_bits < f32().fraction_bits) value = f32().round(value);
  if (value == 0 || !std::isfinite(value)) return value;
  const double rounded = std::nearbyint(value / spacing(value)) * spacing(value);
  return rounded != 0 && std::ilogb(rounded) > bias(*this) ? std::copysign(kInfinity, value) : rounded;
}

double FloatFormat::decode(std::uint64_t bits) const {
  const std::uint64_t one = std::uint64_t{1} << fraction_bits;
  const std::uint64_t fraction = bits % one;
  const int exponent = static_cast<int>((bits >> fraction_bits) % (std::uint64_t{1} << exponent_bits));
  const double sign = (bits >> (fraction_bits + exponent_bits)) % 2 == 1 ? -1 : 1;
  if (exponent == 2 * bias(*this) + 1) return fraction == 0 ? sign * kInfinity : std::nan("");
  const std::uint64_t significand = exponent == 0 ? 2 * fraction : one + fraction;
  return sign * std::ldexp(static_cast<double>(significand), exponent - bias(*this) - fraction_bits);
}

double FloatFormat::parse(const std::string& literal) const {
  const char* const end = literal.data() + literal.size();
  const bool hexadecimal = literal.starts_with("0x");
  std::uint64_t bits = 0;
  double value = 0;
  const std::from_chars_result read =
      hexadecimal ? std::from_chars(literal.data() + 2, end, bits, 16) : std::from_chars(literal.data(), end, value);
  if (read.ec != std::errc() || read.ptr != end) throw ReadError(false, literal + " is not a float");
  return hexadecimal ? decode(bits) : round(value);
}

}  // namespace lark::frontend
