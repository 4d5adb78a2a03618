// The exact positive numbers that a literal can be read as.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace lark::frontend {

// numerator / denominator × 2^twos × 5^fives × sqrt(radicand) × log(2)^log2s × log(10)^log10s × sqrt(pi)^root_pis.
// The functions below keep it in lowest terms, so that equal numbers have equal texts.
struct Number {
  std::uint64_t numerator = 1;
  std::uint64_t denominator = 1;
  int twos = 0;
  int fives = 0;
  std::uint64_t radicand = 1;
  int log2s = 0;
  int log10s = 0;
  int root_pis = 0;

  static Number fraction(std::uint64_t numerator, std::uint64_t denominator);
  static Number root(std::uint64_t numerator, std::uint64_t denominator);
  static Number exactly(double value);
  // `value` rounded to so many significant decimal digits, at most 17.
  static Number decimal(double value, int digits);

  // Empty if a part would not fit.
  std::optional<Number> times(const Number& other) const;
  std::optional<Number> inverse() const;

  long double value() const;
  // As `Sexp.literal` reads it. A rational number is a `Sexp.constant` too.
  std::string text(bool negative) const;
  // For people: "1/768", "1e-06", "sqrt(2)/16/log(2)".
  std::string words() const;

  bool operator==(const Number&) const = default;
};

}  // namespace lark::frontend
