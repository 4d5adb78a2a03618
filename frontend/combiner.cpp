// Turns a combiner, through its calls, into one expression for each result, and tells which function each is.
#include "frontend/combiner.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <set>

namespace lark::frontend::triton {
namespace {

constexpr std::size_t kLargestExpression = 200;
constexpr int kDeepestCall = 20;

struct Node;
using Expression = std::shared_ptr<const Node>;

struct Node {
  std::string name;         // An operation without its dialect, or "left" or "right" for an argument.
  std::int64_t number = 0;  // The argument's operand, a comparison's predicate, or a boolean constant.
  std::vector<Expression> operands;
  std::size_t size = 1;
};

bool is_commutative(const std::string& name) {
  static const std::set<std::string> names = {"addf",    "mulf",  "maximumf", "minimumf", "maxnumf",
                                              "minnumf", "addi",  "muli",     "andi",     "ori",
                                              "xori",    "maxsi", "maxui",    "minsi",    "minui"};
  return names.contains(name);
}

// Equal for two expressions that differ only in the order of commutative operands.
std::string spelling(const Expression& e) {
  if (e->operands.empty()) return e->name + std::to_string(e->number);
  std::vector<std::string> words;
  for (const Expression& operand : e->operands) words.push_back(spelling(operand));
  if (e->name == "fma") {
    std::sort(words.begin(), words.begin() + 2);
    words = {"mulf" + text::list({words[0], words[1]}), words[2]};
  }
  if (e->name == "fma" || is_commutative(e->name)) std::sort(words.begin(), words.end());
  return (e->name == "fma" ? "addf" : e->name) + text::list(words);
}

std::string both_sides(const std::string& name, std::size_t k) {
  return name + text::list({"left" + std::to_string(k), "right" + std::to_string(k)});
}

// The node for an operation that can neither fault nor touch memory, or null.
Expression make_node(const mlir::Module& module, const mlir::Operation& op, std::vector<Expression> operands) {
  for (const auto& [key, value] : op.attributes) {
    if (key != "predicate" && key != "value" && !value.ends_with("<none>")) return nullptr;
  }
  if (op.results.size() != 1) return nullptr;
  const mlir::Type& type = module.types[op.results[0]];
  Node node{op.name.substr(op.name.find('.') + 1), 0, std::move(operands)};
  std::size_t arity = 2;
  if (op.name == "arith.extf" || op.name == "arith.truncf") {
    return node.operands.size() == 1 && type.width > 8 ? node.operands[0] : nullptr;
  }
  if (op.name == "arith.constant" && type.width == 1) {
    node.number = op.integer("value");
    arity = 0;
  } else if (op.name == "arith.cmpf" || op.name == "arith.cmpi") {
    node.number = op.integer("predicate");
  } else if (op.name == "arith.select" || op.name == "math.fma") {
    arity = 3;
  } else if (!op.name.starts_with("arith.") || !is_commutative(node.name)) {
    return nullptr;
  }
  for (const Expression& operand : node.operands) node.size += operand->size;
  const bool fits = node.operands.size() == arity && node.size <= kLargestExpression;
  return fits ? std::make_shared<Node>(std::move(node)) : nullptr;
}

// What the first block of a region returns.
std::optional<std::vector<Expression>> inline_region(const mlir::Module& module, const mlir::Region& region,
                                                     const std::vector<Expression>& arguments, int depth) {
  if (region.empty() || region[0].arguments.size() != arguments.size() || depth > kDeepestCall) return std::nullopt;
  std::map<mlir::ValueId, Expression> values;
  for (std::size_t i = 0; i < arguments.size(); ++i) values[region[0].arguments[i]] = arguments[i];
  for (const mlir::Operation& op : region[0].operations) {
    std::vector<Expression> operands;
    for (mlir::ValueId operand : op.operands) {
      if (!values.contains(operand)) return std::nullopt;
      operands.push_back(values[operand]);
    }
    if (op.name == "tt.return" || op.name == "tt.reduce.return" || op.name == "tt.scan.return") return operands;
    const std::optional<std::vector<Expression>> results =
        op.name == "tt.call"
            ? inline_region(module, module.function(op.string("callee")).regions[0], operands, depth + 1)
            : std::vector{make_node(module, op, operands)};
    if (!results || results->size() != op.results.size()) return std::nullopt;
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      if (!(*results)[i]) return std::nullopt;
      values[op.results[i]] = (*results)[i];
    }
  }
  return std::nullopt;
}

// An expression that only compares and selects sees no more of an operand's two values than their order, with and
// without a sign. These values show every such order, so trying them all decides which function it is.
constexpr std::array<std::int64_t, 4> kSamples = {-2, -1, 0, 1};
constexpr int kBoolean = -1;

struct Sample {
  std::int64_t value;
  std::int64_t operand;  // Whose value it is, or kBoolean.
};

using Arguments = std::map<std::int64_t, std::array<std::int64_t, 2>>;

bool is_before(std::int64_t a, std::int64_t b, bool is_unsigned) {
  return is_unsigned ? static_cast<std::uint64_t>(a) < static_cast<std::uint64_t>(b) : a < b;
}

std::int64_t pick(const std::string& operation, std::int64_t a, std::int64_t b) {
  return is_before(a, b, operation.ends_with("ui")) == operation.starts_with("max") ? b : a;
}

std::optional<bool> compare(const Node& node, std::int64_t a, std::int64_t b) {
  // By MLIR's number for the predicate, whether it holds for a < b, a = b and a > b. No float here is NaN.
  static const std::vector<std::string> integers = {"=", "<>", "<", "<=", ">", ">=", "<", "<=", ">", ">="};
  static const std::vector<std::string> floats = {"",    "=", ">", ">=", "<", "<=", "<>",
                                                  "<=>", "=", ">", ">=", "<", "<=", "<>"};
  const std::vector<std::string>& table = node.name == "cmpi" ? integers : floats;
  if (node.number < 0 || node.number >= std::ssize(table)) return std::nullopt;
  const char order = a == b ? '=' : is_before(a, b, node.name == "cmpi" && node.number >= 6) ? '<' : '>';
  return table[node.number].find(order) != std::string::npos;
}

std::optional<Sample> evaluate(const Expression& e, const Arguments& arguments) {
  if (e->name == "constant") return Sample{e->number, kBoolean};
  if (e->operands.empty()) {
    if (!arguments.contains(e->number)) return std::nullopt;
    return Sample{arguments.at(e->number)[e->name == "right"], e->number};
  }
  std::vector<Sample> in;
  for (const Expression& operand : e->operands) {
    const std::optional<Sample> sample = evaluate(operand, arguments);
    if (!sample) return std::nullopt;
    in.push_back(*sample);
  }
  const Sample a = in[in.size() - 2];
  const Sample b = in.back();
  if (a.operand != b.operand) return std::nullopt;
  if (e->name == "select") return in[0].operand == kBoolean ? std::optional(in[0].value != 0 ? a : b) : std::nullopt;
  if (a.operand == kBoolean) {
    if (e->name == "andi") return Sample{a.value & b.value, kBoolean};
    if (e->name == "ori") return Sample{a.value | b.value, kBoolean};
    if (e->name == "xori") return Sample{a.value ^ b.value, kBoolean};
  } else if (e->name.starts_with("cmp")) {
    if (const std::optional<bool> holds = compare(*e, a.value, b.value)) return Sample{*holds, kBoolean};
  } else if (e->name.starts_with("max") || e->name.starts_with("min")) {
    return Sample{pick(e->name, a.value, b.value), a.operand};
  }
  return std::nullopt;
}

bool gives(const Expression& e, const Arguments& arguments, std::int64_t operand, std::int64_t value) {
  const std::optional<Sample> sample = evaluate(e, arguments);
  return sample && sample->operand == operand && sample->value == value;
}

// Whether the results are, on every order of the arguments, what `part` says.
bool behaves_as(const std::vector<Expression>& results, const CombinerPart& part) {
  const auto first = static_cast<std::int64_t>(part.first);
  const auto second = static_cast<std::int64_t>(part.second);
  for (std::size_t k = 0; k < 256; ++k) {
    const std::array<std::int64_t, 2> values = {kSamples[k % 4], kSamples[k / 4 % 4]};
    const std::array<std::int64_t, 2> indices = {kSamples[k / 16 % 4], kSamples[k / 64]};
    const std::int64_t best = pick(part.operation, values[0], values[1]);
    Arguments arguments = {{first, values}};
    if (part.kind == CombinerPart::kWithIndex) arguments[second] = indices;
    if (!gives(results[first], arguments, first, best)) return false;
    const std::int64_t index =
        values[0] == values[1] ? pick(part.tie, indices[0], indices[1]) : indices[best == values[1]];
    if (part.kind == CombinerPart::kWithIndex && !gives(results[second], arguments, second, index)) return false;
  }
  return true;
}

std::vector<std::string> extremes(const mlir::Type& type) {
  if (type.kind == mlir::Type::kFloat) return {"maximumf", "minimumf"};
  if (type.kind == mlir::Type::kInteger && type.width > 1) return {"maxsi", "minsi", "maxui", "minui"};
  return {};
}

class Recogniser {
 public:
  Recogniser(std::vector<Expression> results, std::vector<mlir::Type> types)
      : results_(std::move(results)), types_(std::move(types)) {}

  std::optional<CombinerPart> single(std::size_t k) const {
    const std::string& name = results_[k]->name;
    if (is_commutative(name) && spelling(results_[k]) == both_sides(name, k)) {
      return CombinerPart{CombinerPart::kPlain, name, "", k, k, false};
    }
    for (const std::string& operation : extremes(types_[k])) {
      CombinerPart part{CombinerPart::kPlain, operation, "", k, k, is_float(k)};
      if (behaves_as(results_, part)) return part;
    }
    return std::nullopt;
  }

  std::optional<CombinerPart> with_index(std::size_t value, std::size_t index) const {
    if (is_float(index)) return std::nullopt;
    for (const std::string& operation : extremes(types_[value])) {
      for (const std::string& tie : extremes(types_[index])) {
        CombinerPart part{CombinerPart::kWithIndex, operation, tie, value, index, is_float(value)};
        if (behaves_as(results_, part)) return part;
      }
    }
    return std::nullopt;
  }

  std::optional<CombinerPart> recurrence(std::size_t a, std::size_t b) const {
    const std::string product = "mulf" + text::list({"left" + std::to_string(b), "right" + std::to_string(a)});
    if (spelling(results_[a]) != both_sides("mulf", a) ||
        spelling(results_[b]) != "addf" + text::list({product, "right" + std::to_string(b)})) {
      return std::nullopt;
    }
    return CombinerPart{CombinerPart::kRecurrence, "mulf", "", a, b, false};
  }

 private:
  bool is_float(std::size_t k) const { return types_[k].kind == mlir::Type::kFloat; }

  std::vector<Expression> results_;
  std::vector<mlir::Type> types_;
};

}  // namespace

std::optional<std::vector<CombinerPart>> recognise_combiner(const mlir::Module& module, const mlir::Operation& op) {
  const std::size_t count = op.operands.size();
  std::vector<Expression> arguments;
  for (const char* side : {"left", "right"}) {
    for (std::int64_t k = 0; k < std::ssize(op.operands); ++k)
      arguments.push_back(std::make_shared<Node>(Node{side, k, {}}));
  }
  const auto results = op.regions.size() == 1 ? inline_region(module, op.regions[0], arguments, 0) : std::nullopt;
  if (!results || results->size() != count || op.results.size() != count) return std::nullopt;
  std::vector<mlir::Type> types;
  types.reserve(count);
  for (mlir::ValueId operand : op.operands) types.push_back(module.types[operand]);
  const Recogniser recogniser(*results, types);

  std::vector<CombinerPart> parts;
  std::vector<bool> covered(count);
  for (std::size_t first = 0; first < count; ++first) {
    for (std::size_t second = 0; second < count; ++second) {
      if (first == second || covered[first] || covered[second]) continue;
      const auto part =
          op.name == "tt.scan" ? recogniser.recurrence(first, second) : recogniser.with_index(first, second);
      if (!part) continue;
      parts.push_back(*part);
      covered[first] = covered[second] = true;
    }
  }
  for (std::size_t k = 0; k < count; ++k) {
    if (covered[k]) continue;
    const std::optional<CombinerPart> part = recogniser.single(k);
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  return parts;
}

}  // namespace lark::frontend::triton
