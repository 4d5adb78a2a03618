// Reads constants, arithmetic, comparisons and casts.
#include <algorithm>
#include <cmath>

#include "frontend/triton_site.h"

namespace lark::frontend::triton {
namespace {

using mlir::Type;

std::optional<Range> within(int width, Range range) {
  const double limit = std::ldexp(1.0, width - 1);
  return width > 1 && -limit <= range.low && range.high < limit ? std::optional(range) : std::nullopt;
}

std::optional<Range> range_of(const std::string& name, const Site& site) {
  const std::optional<Range>& a = site.value(0).range;
  const std::optional<Range>& b = site.value(1).range;
  if (!a || !b) return std::nullopt;
  const auto corners = [&](auto f) {
    const auto [low, high] =
        std::minmax({f(a->low, b->low), f(a->low, b->high), f(a->high, b->low), f(a->high, b->high)});
    return within(site.result_type().width, {low, high});
  };
  if (name == "addi") return corners(std::plus<>());
  if (name == "subi") return corners(std::minus<>());
  if (name == "muli") return corners(std::multiplies<>());
  if (name == "minsi") return corners([](double x, double y) { return std::min(x, y); });
  if (name == "maxsi") return corners([](double x, double y) { return std::max(x, y); });
  if (name == "divsi" && b->low > 0) return corners([](double x, double y) { return std::trunc(x / y); });
  if (name == "remsi" && b->low > 0 && a->low >= 0) return Range{0, std::min(a->high, b->high - 1)};
  return std::nullopt;
}

void read_constant(const Site& site) {
  const Type& type = site.result_type();
  const std::string literal = site.op.literal("value");
  if (literal.starts_with('[') || literal.starts_with('"')) throw NoSemantics("a constant tile of unequal elements");
  // Triton leaves a scalar constant behind for each constant tile.
  if (site.module().uses[site.op.results[0]] == 0) return site.define({});
  if (type.kind == Type::kInteger) {
    const std::int64_t value = site.op.integer("value");
    const Range range{static_cast<double>(value), static_cast<double>(value)};
    site.define({.vars = {site.constant(type.shape, integer_text(type.width, value))},
                 .origin = Value::kComputed,
                 .range = within(type.width, range),
                 .is_zero = value == 0});
  } else if (const FloatFormat* format = FloatFormat::find(type.name)) {
    LaunchState& launch = site.out.launch;
    const std::string text = launch.literals.read_compiled(format->parse(literal), *format, launch.kernel.doubles);
    site.define({.vars = {site.constant(type.shape, text)}, .is_zero = format->parse(literal) == 0});
  } else if (type.kind == Type::kFloat && literal == "0.000000e+00") {
    site.define({{site.constant(type.shape, exact_text(0))}});
  } else {
    throw NoSemantics("a constant of type " + type.name);
  }
}

void read_poison(const Site& site) {
  if (site.module().uses[site.op.results.at(0)] == 0) return site.define({});
  const Type& type = site.result_type();
  const std::size_t parts = type.is_block_pointer() ? 1 + 3 * type.pointee->shape.size() : 1;
  site.define({std::vector<Var>(parts, site.constant(type.shape, "poison"))});
}

// `if pointer:` compares the address with zero.
bool read_null_test(const Site& site, const std::string& predicate) {
  const Value& address = site.value(0);
  if (address.origin != Value::kAddress || site.value(1).is_zero != true || (predicate != "eq" && predicate != "ne"))
    return false;
  const bool holds = address.is_zero == (predicate == "eq");
  site.define({{site.constant(site.result_type().shape, integer_text(1, holds ? 1 : 0))}, Value::kComputed});
  return true;
}

// `names` are the predicates in the order of MLIR's numbers. An empty one is never made by Triton.
OpReader comparison(const std::vector<std::string>& names) {
  OpReader reader{[names](const Site& site) {
                    const std::int64_t predicate = site.op.integer("predicate");
                    if (predicate < 0 || predicate >= std::ssize(names) || names[predicate].empty()) {
                      throw NoSemantics(site.op.name + " with predicate " + std::to_string(predicate));
                    }
                    if (!read_null_test(site, names[predicate])) site.define_as(names[predicate]);
                  },
                  {"predicate"}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty()) reader.cases.push_back(std::to_string(i));
  }
  return reader;
}

void read_select(const Site& site) {
  Var condition = site.var(0);
  const Shape& shape = site.result_type().shape;
  if (site.type(0).shape != shape) condition = site.emit(text::list({"splat", text::numbers(shape)}), {condition});
  const Value::Origin a = site.value(1).origin;
  const Value::Origin b = site.value(2).origin;
  const bool holds_bits = a == Value::kFloatBits || b == Value::kFloatBits;
  site.define({{site.emit("select", {condition, site.moved(1), site.moved(2)})},
               holds_bits ? Value::kFloatBits
               : a == b   ? a
                          : Value::kAny});
}

// In `mask & (x > 0)` the mask decides the lanes where a load left `x` undefined, so it is read as a select.
bool read_guarded(const Site& site) {
  const bool is_and = site.op.name == "arith.andi";
  if (site.result_type().width != 1 || (!is_and && site.op.name != "arith.ori")) return false;
  if (!site.value(0).unfilled && !site.value(1).unfilled) return false;
  const bool second_guards =
      !site.value(1).unfilled || (site.value(0).unfilled && site.value(1).guarded && !site.value(0).guarded);
  const std::size_t guard = second_guards ? 1 : 0;
  const Var other = site.var(1 - guard);
  const Var decided = site.constant(site.result_type().shape, integer_text(1, is_and ? 0 : 1));
  site.define({.vars = {site.emit("select", {site.var(guard), is_and ? other : decided, is_and ? decided : other})},
               .origin = Value::kComputed,
               .guarded = !site.value(guard).unfilled || site.value(guard).guarded});
  return true;
}

// A cast does the same to every element, so it does not care about their order.
void define_cast(const Site& site, const std::string& text, Value::Origin origin = Value::kAny,
                 std::optional<Range> range = std::nullopt) {
  const Value& source = site.value(0);
  if (source.origin == Value::kReordered) return site.define({{site.emit(text, source.vars)}, Value::kReordered});
  site.define({{site.emit(text, {site.var(0)})}, origin, range});
}

OpReader resize(bool is_signed) {
  return {[is_signed](const Site& site) {
    const int width = site.result_type().width;
    std::optional<Range> range = site.value(0).range;
    if (!is_signed && (!range || range->low < 0)) range = Range{0, std::ldexp(1.0, site.type(0).width) - 1};
    define_cast(site, text::list({"resize", text::boolean(is_signed), std::to_string(width)}), Value::kComputed,
                range ? within(width, *range) : std::nullopt);
  }};
}

void assume_of_cast(const Site& site, const std::string& what) {
  site.out.launch.assumptions.insert("the cast from " + site.type(0).name + " to " + site.result_type().name + " at " +
                                     describe(site.place) + " " + what);
}

// Of a cast, to a float of 16 bits or more, of integers up to `largest`.
void note_rounding(const Site& site, double largest) {
  const int digits = FloatFormat::find(site.result_type().name)->fraction_bits + 1;
  if (largest > std::ldexp(1.0, digits)) assume_of_cast(site, "is exact");
}

OpReader to_float(bool is_signed) {
  return {[is_signed](const Site& site) {
    if (FloatFormat::find(site.result_type().name) == nullptr)
      throw NoSemantics("a cast of an integer to " + site.result_type().name);
    const std::optional<Range>& range = site.value(0).range;
    const double largest = range && (is_signed || range->low >= 0) ? std::max(-range->low, range->high)
                                                                   : std::ldexp(1.0, site.type(0).width - is_signed);
    note_rounding(site, largest);
    define_cast(site, text::list({"to_float", text::boolean(is_signed)}), Value::kAny, Range{-largest, largest});
  }};
}

OpReader to_integer(bool is_signed) {
  return {[is_signed](const Site& site) {
    // Out of range a wide cast saturates on every GPU. What a narrow one gives is up to the compiler.
    if (site.result_type().width < 32) assume_of_cast(site, "stays in range");
    define_cast(site, text::list({"to_int", text::boolean(is_signed), std::to_string(site.result_type().width)}),
                Value::kComputed);
  }};
}

void read_float_cast(const Site& site) {
  constexpr int kNearestEven = 1;
  const Type& target = site.result_type();
  if (site.type(0).kind != Type::kFloat || target.kind != Type::kFloat) {
    throw NoSemantics("a cast from " + site.type(0).name + " to " + target.name);
  }
  if (target.width > 8) {
    if (const auto& whole = site.value(0).range; whole && target.width < site.type(0).width)
      note_rounding(site, whole->high);
    return site.define(site.value(0));
  }
  if (!site.op.has("rounding") || site.op.integer("rounding") != kNearestEven) {
    throw NoSemantics("a cast to " + target.name + " that does not round to nearest");
  }
  // No law says that rounding keeps zero, and a load's `other=0.0` is such a cast.
  if (site.value(0).is_zero == true) return site.define(site.value(0));
  define_cast(site, text::list({"narrow", target.name}));
}

void read_bitcast(const Site& site) {
  const Type& source = site.type(0);
  const Type& target = site.result_type();
  const FloatFormat* format = FloatFormat::find(target.name);
  const bool computed = site.value(0).origin == Value::kComputed;
  if (source.name == target.name && source.kind != Type::kOther && !source.is_block_pointer()) {
    site.define(site.value(0));
  } else if (source.kind == Type::kFloat && target.kind == Type::kInteger) {
    site.define({{site.emit(text::list({"to_bits", source.name}), {site.var(0)})}, Value::kFloatBits});
  } else if (source.kind == Type::kInteger && target.kind == Type::kFloat && !computed) {
    site.define({{site.emit(text::list({"of_bits", target.name}), {site.moved(0)})}});
  } else if (source.kind == Type::kInteger && format != nullptr) {
    site.define_as(
        text::list({"decode", std::to_string(format->exponent_bits), std::to_string(format->fraction_bits)}));
  } else {
    throw NoSemantics("a bitcast from " + source.name + " to " + target.name);
  }
}

void read_clamp(const Site& site) {
  constexpr int kPropagateNone = 0;
  constexpr int kPropagateAll = 0xFFFF;
  const std::int64_t propagate = site.op.integer("propagateNan");
  if (propagate != kPropagateNone && propagate != kPropagateAll) throw NoSemantics("a clamp with an unknown NaN rule");
  site.define_as(propagate == kPropagateAll ? "clamp" : "clampnum");
}

}  // namespace

void add_arithmetic(OpTable& table) {
  const auto same_name = [](const Site& site) { site.define_as(site.op.name.substr(site.op.name.find('.') + 1)); };
  for (const char* name :
       {"arith.addf",     "arith.subf",    "arith.mulf",    "arith.divf", "arith.remf", "arith.maximumf",
        "arith.minimumf", "arith.maxnumf", "arith.minnumf", "math.absf",  "math.sqrt",  "math.rsqrt",
        "math.exp",       "math.exp2",     "math.log",      "math.log2",  "math.sin",   "math.cos",
        "math.erf",       "math.floor",    "math.ceil",     "math.fma"}) {
    table[name] = {same_name};
  }
  const auto integer = [](const Site& site) {
    if (read_guarded(site)) return;
    const std::string name = site.op.name.substr(site.op.name.find('.') + 1);
    site.define({{site.emit(name, site.vars())}, Value::kComputed, range_of(name, site)});
  };
  for (const char* name : {"arith.addi", "arith.subi", "arith.muli", "arith.divsi", "arith.divui", "arith.remsi",
                           "arith.remui", "arith.maxsi", "arith.maxui", "arith.minsi", "arith.minui", "arith.andi",
                           "arith.ori", "arith.xori", "arith.shli", "arith.shrsi", "arith.shrui", "tt.mulhiui"}) {
    table[name] = {integer};
  }
  table["math.absi"] = {
      [](const Site& site) { site.define_as(text::list({"absi", std::to_string(site.result_type().width)})); }};
  table["tt.precise_divf"] = {[](const Site& site) { site.define_as("divf"); }};
  table["tt.precise_sqrt"] = {[](const Site& site) { site.define_as("sqrt"); }};
  table["tt.clampf"] = {read_clamp, {"propagateNan"}};
  table["arith.select"] = {read_select};
  table["arith.cmpi"] = comparison({"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"});
  table["arith.cmpf"] = comparison({"", "oeq", "ogt", "oge", "olt", "ole", "", "", "", "", "", "", "", "une"});

  table["arith.constant"] = {read_constant, {"value"}};
  table["ub.poison"] = {read_poison, {"value"}};

  table["arith.extsi"] = table["arith.trunci"] = resize(true);
  table["arith.extui"] = resize(false);
  table["arith.sitofp"] = to_float(true);
  table["arith.uitofp"] = to_float(false);
  table["arith.fptosi"] = to_integer(true);
  table["arith.fptoui"] = to_integer(false);
  table["arith.extf"] = table["arith.truncf"] = {read_float_cast};
  table["tt.fp_to_fp"] = {read_float_cast, {"rounding"}};
  table["arith.bitcast"] = table["tt.bitcast"] = {read_bitcast};
}

}  // namespace lark::frontend::triton
