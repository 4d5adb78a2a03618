// Arithmetic on the exact numbers that literals are read as, and their texts.
#include "frontend/number.h"

#include <array>
#include <charconv>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "frontend/text.h"

namespace lark::frontend {
namespace {

// Divides out `factor`, and says how often it went.
int remove_factor(std::uint64_t& n, std::uint64_t factor) {
  int count = 0;
  for (; n % factor == 0; n /= factor) ++count;
  return count;
}

// The decimal digits of n × 2^twos × 5^fives, where a negative power counts as none.
std::string digits_of(std::uint64_t n, int twos, int fives) {
  std::string digits = std::to_string(n);
  for (const auto& [factor, power] : {std::pair{2, twos}, std::pair{5, fives}}) {
    for (int i = 0; i < power; ++i) {
      int carry = 0;
      for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
        carry += (*digit - '0') * factor;
        *digit = static_cast<char>('0' + carry % 10);
        carry /= 10;
      }
      if (carry > 0) digits.insert(digits.begin(), static_cast<char>('0' + carry));
    }
  }
  return digits;
}

struct Factor {
  std::string text;
  std::string words;
  int power;
};

std::vector<Factor> irrational_factors(const Number& n) {
  const std::string radicand = std::to_string(n.radicand);
  return {{"(sqrt (ratio " + radicand + " 1))", "sqrt(" + radicand + ")", n.radicand != 1},
          {"(log (ratio 2 1))", "log(2)", n.log2s},
          {"(log (ratio 10 1))", "log(10)", n.log10s},
          {"pi", "pi", n.root_pis / 2},
          {"(sqrt pi)", "sqrt(pi)", n.root_pis % 2}};
}

}  // namespace

Number Number::fraction(std::uint64_t numerator, std::uint64_t denominator) {
  const std::uint64_t common = std::gcd(numerator, denominator);
  Number n{numerator / common, denominator / common};
  n.twos = remove_factor(n.numerator, 2) - remove_factor(n.denominator, 2);
  n.fives = remove_factor(n.numerator, 5) - remove_factor(n.denominator, 5);
  return n;
}

Number Number::root(std::uint64_t numerator, std::uint64_t denominator) {
  std::uint64_t radicand = numerator * denominator;
  std::uint64_t outside = 1;
  for (std::uint64_t k = 2; k * k <= radicand; ++k) {
    for (; radicand % (k * k) == 0; radicand /= k * k) outside *= k;
  }
  Number n = fraction(outside, denominator);
  n.radicand = radicand;
  return n;
}

Number Number::exactly(double value) {
  int exponent = 0;
  Number n = fraction(static_cast<std::uint64_t>(std::ldexp(std::frexp(value, &exponent), 53)), 1);
  n.twos += exponent - 53;
  return n;
}

Number Number::decimal(double value, int digits) {
  std::array<char, 32> buffer{};
  std::string written(
      buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific, digits - 1).ptr);
  std::erase(written, '.');
  const int tens = std::stoi(written.substr(digits + 1)) - (digits - 1);
  Number n = fraction(std::stoull(written.substr(0, digits)), 1);
  n.twos += tens;
  n.fives += tens;
  return n;
}

std::optional<Number> Number::times(const Number& other) const {
  const std::uint64_t square = std::gcd(radicand, other.radicand);
  std::uint64_t above = 0;
  std::uint64_t below = 0;
  std::uint64_t inside = 0;
  if (__builtin_mul_overflow(numerator, other.numerator, &above) || __builtin_mul_overflow(above, square, &above) ||
      __builtin_mul_overflow(denominator, other.denominator, &below) ||
      __builtin_mul_overflow(radicand / square, other.radicand / square, &inside)) {
    return std::nullopt;
  }
  Number n = fraction(above, below);
  n.twos += twos + other.twos;
  n.fives += fives + other.fives;
  n.radicand = inside;
  n.log2s = log2s + other.log2s;
  n.log10s = log10s + other.log10s;
  n.root_pis = root_pis + other.root_pis;
  return n;
}

std::optional<Number> Number::inverse() const {
  return Number{denominator, numerator, -twos, -fives, radicand, -log2s, -log10s, -root_pis}.times(
      fraction(1, radicand));
}

long double Number::value() const {
  using namespace std::numbers;
  return std::ldexp(static_cast<long double>(numerator) / static_cast<long double>(denominator), twos) *
         std::pow(5.0L, fives) * std::sqrt(static_cast<long double>(radicand)) * std::pow(ln2_v<long double>, log2s) *
         std::pow(ln10_v<long double>, log10s) * std::pow(inv_sqrtpi_v<long double>, -root_pis);
}

std::string Number::text(bool negative) const {
  std::string out = text::list(
      {"ratio", (negative ? "-" : "") + digits_of(numerator, twos, fives), digits_of(denominator, -twos, -fives)});
  for (const Factor& factor : irrational_factors(*this)) {
    for (int i = 0; i < std::abs(factor.power); ++i) {
      out = text::list({factor.power > 0 ? "mul" : "div", out, factor.text});
    }
  }
  return out;
}

std::string Number::words() const {
  std::string above = digits_of(numerator, twos, fives);
  std::string below = digits_of(denominator, -twos, -fives);
  const std::vector<Factor> factors = irrational_factors(*this);
  const Number rational{numerator, denominator, twos, fives};
  if (denominator == 1 && (rational == *this || above.size() + below.size() > 6)) {
    std::array<char, 32> buffer{};
    above.assign(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), static_cast<double>(rational.value())).ptr);
    below = "1";
  }
  below = below == "1" ? "" : "/" + below;
  for (const Factor& factor : factors) {
    for (int i = 0; i < factor.power; ++i) above = above == "1" ? factor.words : above + "*" + factor.words;
    for (int i = 0; i > factor.power; --i) below += "/" + factor.words;
  }
  return above + below;
}

}  // namespace lark::frontend
