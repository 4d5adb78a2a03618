// Machine arithmetic in unbounded integers. A wrap is written out only where the bounds allow one.
#include "agent_worker/search/scalar.h"

#include <algorithm>

namespace lark::search {
namespace {

Int power_of_two(int exponent) { return Int{1} << exponent; }

// The same value, with bounds that say that it lies from `low` to `high`.
Term bounded(const Term& term, Int low, Int high) {
  if (term->op != Term::kIf) return term;
  Term::Node node = *term.node();
  node.low = std::max(node.low, low);
  node.high = std::min(node.high, high);
  return Term(node);
}

Term absolute(const Term& a) { return maximum(a, 0 - a); }

Term toward_zero(const Term& a, const Term& b) {
  const Term quotient = absolute(a) / absolute(b);
  return choose(equal(a < 0, b < 0), quotient, 0 - quotient);
}

Term remainder(const Term& a, const Term& b) {
  const Term rest = absolute(a) % absolute(b);
  return choose(a < 0, 0 - rest, rest);
}

// `f` of 2 to the power `amount`, case by case, so that each case is linear.
template <typename Function>
Term shifted(const Term& amount, int width, Function f) {
  const auto first = static_cast<int>(std::clamp<Int>(amount->low, 0, width - 1));
  const auto last = static_cast<int>(std::clamp<Int>(amount->high, 0, width - 1));
  Term result = f(power_of_two(last));
  for (int k = first; k < last; ++k) result = choose(equal(amount, k), f(power_of_two(k)), result);
  return result;
}

std::optional<Term> compare(std::string_view op, const Scalar& a, const Scalar& b) {
  if (op == "eq") return equal(a.value, b.value);
  if (op == "ne") return !equal(a.value, b.value);
  if (op.size() != 3 || (op[0] != 's' && op[0] != 'u')) return std::nullopt;
  const Term x = a.number(op[0] == 's');
  const Term y = b.number(op[0] == 's');
  if (op.ends_with("lt")) return x < y;
  if (op.ends_with("le")) return x <= y;
  if (op.ends_with("gt")) return y < x;
  if (op.ends_with("ge")) return y <= x;
  return std::nullopt;
}

std::optional<Term> bitwise(std::string_view op, const Scalar& a, const Scalar& b) {
  if (a.width == 1)
    return op == "andi" ? a.value && b.value : op == "ori" ? a.value || b.value : !equal(a.value, b.value);
  const Term x = a.number(false);
  const Term y = b.number(false);
  const Term common = bit_and(x, y);
  return op == "andi" ? common : x + y - common * (op == "ori" ? 1 : 2);
}

std::optional<Term> arithmetic(std::string_view op, const Scalar& a, const Scalar& b) {
  if (op == "addi") return a.value + b.value;
  if (op == "subi") return a.value - b.value;
  if (op == "muli") return a.value * b.value;
  if (op == "andi" || op == "ori" || op == "xori") return bitwise(op, a, b);
  if (op == "shli") return shifted(b.value, a.width, [&](Int factor) { return a.value * factor; });
  if (op.size() != 5 || (!op.ends_with("si") && !op.ends_with("ui"))) return std::nullopt;
  const Term x = a.number(op.ends_with("si"));
  const Term y = b.number(op.ends_with("si"));
  if (op.starts_with("div")) return toward_zero(x, y);
  if (op.starts_with("rem")) return remainder(x, y);
  if (op.starts_with("max")) return maximum(x, y);
  if (op.starts_with("min")) return minimum(x, y);
  if (op.starts_with("shr")) return shifted(b.value, a.width, [&](Int divisor) { return x / divisor; });
  return std::nullopt;
}

}  // namespace

Scalar Scalar::any(int width) {
  return {Scalar::kInteger, width,
          width == 1 ? Term::guess(0, 1) : Term::guess(-power_of_two(width - 1), power_of_two(width - 1) - 1)};
}

Scalar Scalar::integer(int width, const Term& value) {
  if (width == 1) return boolean(value % 2);
  const Int period = power_of_two(width);
  const Int half = period / 2;
  if (value.is_constant() || value->low < -half - period || value->high >= half + period) {
    return {kInteger, width, (value + half) % period - half};
  }
  const Term wrapped = choose(value < -half, value + period, choose(value < half, value, value - period));
  return {kInteger, width, bounded(wrapped, -half, half - 1)};
}

Term Scalar::number(bool is_signed) const {
  if (kind != kInteger) return any(64).number(is_signed);
  if (width == 1) return is_signed ? 0 - value : value;
  return is_signed ? value : bounded(choose(value < 0, value + power_of_two(width), value), 0, power_of_two(width) - 1);
}

Term Scalar::truth() const { return kind != kInteger ? Term::guess(0, 1) : width == 1 ? value : !equal(value, 0); }

Scalar select(const Term& condition, const Scalar& a, const Scalar& b) {
  if (condition.is_constant()) return condition.is(0) ? b : a;
  if (a.kind != b.kind || a.width != b.width) return {};
  return {a.kind, a.width, choose(condition, a.value, b.value), choose(condition, a.alloc, b.alloc)};
}

Scalar advance(const Scalar& pointer, const Term& count, std::int64_t size) {
  if (pointer.kind != Scalar::kPointer) return {};
  return {Scalar::kPointer, 0, pointer.value + count * size, pointer.alloc};
}

Scalar apply(std::string_view op, Scalar a, Scalar b) {
  if (a.kind != Scalar::kInteger && b.kind != Scalar::kInteger) return {};
  if (a.kind != Scalar::kInteger) a = Scalar::any(b.width);
  if (b.kind != Scalar::kInteger) b = Scalar::any(a.width);
  if (const std::optional<Term> holds = compare(op, a, b)) return Scalar::boolean(*holds);
  const std::optional<Term> result = arithmetic(op, a, b);
  return result ? Scalar::integer(a.width, *result) : Scalar{};
}

std::optional<Term> undefined_when(std::string_view op, const Scalar& a, const Scalar& b) {
  if (b.kind != Scalar::kInteger) return std::nullopt;
  if (op == "divui" || op == "remui") return equal(b.value, 0);
  if (op == "divsi" || op == "remsi") {
    return equal(b.value, 0) || (equal(b.value, -1) && equal(a.number(true), -power_of_two(b.width - 1)));
  }
  if (op == "shli" || op == "shrsi" || op == "shrui") return !below(b.value, b.width);
  return std::nullopt;
}

}  // namespace lark::search
