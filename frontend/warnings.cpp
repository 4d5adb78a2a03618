// The patterns behind the warnings, on the graph of a kernel's values.
#include "frontend/warnings.h"

#include <algorithm>
#include <set>
#include <string>
#include <tuple>

#include "frontend/combiner.h"
#include "frontend/dataflow.h"

namespace lark::frontend {
namespace {

using triton::Node;
using triton::NodeId;

// bf16 has 8 bits, so a sum of this many like terms keeps only two bits of each new one.
constexpr std::int64_t kLongSum = 64;

bool is_any_of(const Node& node, std::initializer_list<const char*> names) {
  return std::ranges::any_of(names, [&](const char* name) { return node.name == name; });
}

// Whether the node is the function of this name, as an operation or from libdevice.
bool is_function(const Node& node, const std::string& function) {
  if (node.name != "tt.extern_elementwise") return node.name == "math." + function;
  const std::string symbol = node.op->string("symbol");
  const std::string last = symbol.substr(symbol.rfind('_') + 1);
  return last == function || last == function + "f" || symbol.find("_" + function + "_f") != std::string::npos;
}

bool is_exp(const Node& node) { return is_function(node, "exp") || is_function(node, "exp2"); }

bool is_log(const Node& node) { return is_function(node, "log") || is_function(node, "log2"); }

bool is_division(const Node& node) {
  return is_any_of(node, {"arith.divf", "tt.precise_divf"}) || is_function(node, "fdivide");
}

// Whether each element of the result is an element of an input.
bool only_moves(const Node& node) {
  return is_any_of(node, {"tt.splat", "tt.broadcast", "tt.expand_dims", "tt.reshape", "tt.trans", "arith.extf",
                          "arith.truncf", "arith.select", triton::kMerged, triton::kCarried});
}

bool is_16_bit(const Node& node) { return node.type->name == "f16" || node.type->name == "bf16"; }

using Found = std::set<std::tuple<std::string, int, std::string>>;  // File, line and message.

class Finder {
 public:
  Finder(const mlir::Module& module, Found& found)
      : module_(module), nodes_(triton::dataflow(module).nodes), found_(found) {}

  void find() {
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      if (is_exp(nodes_[id])) check_exp(id);
      if (is_16_bit(nodes_[id])) check_sum(id);
    }
  }

 private:
  using Seen = std::set<NodeId>;

  void warn(const Node& node, const std::string& message) { found_.emplace(node.place.file, node.place.line, message); }

  // The node before any broadcast or cast.
  NodeId origin(NodeId id) const {
    const Node& node = nodes_[id];
    return only_moves(node) && node.inputs.size() == 1 ? origin(node.inputs[0]) : id;
  }

  bool is_constant(NodeId id) const { return nodes_[origin(id)].name == "arith.constant"; }

  bool is_sum(const Node& node) const {
    if (!is_any_of(node, {"tt.reduce", "tt.scan"})) return false;
    const auto parts = triton::recognise_combiner(module_, *node.op);
    return parts && std::ranges::all_of(*parts, [](const auto& part) { return part.operation == "addf"; });
  }

  // The addition, if any, by which a loop adds to the value `carried` on the way to `id`.
  const Node* accumulation(NodeId carried, NodeId id, const Node* addition, Seen& seen) const {
    const Node& node = nodes_[id];
    if (id == carried && !seen.empty()) return addition;
    if (!seen.insert(id).second) return nullptr;
    const bool adds = is_any_of(node, {"arith.addf", "math.fma", "tt.dot"});
    if (!adds && !only_moves(node) && node.name != "arith.mulf") return nullptr;
    for (std::size_t i = node.name == "tt.dot" ? 2 : 0; i < node.inputs.size(); ++i) {
      if (const Node* found = accumulation(carried, node.inputs[i], adds ? &node : addition, seen)) return found;
    }
    return nullptr;
  }

  const Node* accumulation(NodeId carried) const {
    Seen seen;
    return nodes_[carried].name == triton::kCarried ? accumulation(carried, carried, nullptr, seen) : nullptr;
  }

  // How many terms the operation itself adds into each element.
  std::int64_t terms(const Node& node) const {
    if (node.name == "tt.dot") return nodes_[node.inputs.at(0)].type->shape.back();
    return is_sum(node) ? nodes_[node.inputs.at(0)].type->shape.at(node.op->integer("axis")) : 1;
  }

  // A loop whose bounds are not constants may be short in this task, and long in use.
  void check_sum(NodeId id) {
    const Node& node = nodes_[id];
    const Node* addition = accumulation(id);
    const bool is_long = addition ? !node.trips || *node.trips * terms(*addition) >= kLongSum : terms(node) >= kLongSum;
    if (!is_long) return;
    warn(addition ? *addition : node, std::string("a long sum is accumulated in ") +
                                          (node.type->name == "f16" ? "fp16" : "bf16") +
                                          ", which rounds off its small terms; accumulate in fp32");
  }

  // Whether something was taken off the value, or caps it. `-x` is `0 - x`, which is no shift.
  bool is_shifted(NodeId id, Seen& seen) const {
    const Node& node = nodes_[id];
    if (!seen.insert(id).second) return false;
    if (node.name == "arith.subf" && !is_constant(node.inputs[0]) && !is_constant(node.inputs[1])) return true;
    if (is_any_of(node, {"arith.minnumf", "arith.minimumf", "tt.clampf"}) || is_function(node, "tanh")) return true;
    const auto is_negated = [&](NodeId input) { return negated(origin(input)).has_value(); };
    if (is_any_of(node, {"arith.addf", "math.fma"}) && std::ranges::any_of(node.inputs, is_negated)) return true;
    const bool scales = is_any_of(node, {"arith.addf", "arith.subf", "arith.mulf"}) || is_division(node);
    return (scales || only_moves(node)) &&
           std::ranges::any_of(node.inputs, [&](NodeId input) { return is_shifted(input, seen); });
  }

  // x, if the node is -x.
  std::optional<NodeId> negated(NodeId id) const {
    const Node& node = nodes_[id];
    const bool negates = node.name == "arith.negf" || (node.name == "arith.subf" && is_constant(node.inputs[0]));
    return negates ? std::optional(origin(node.inputs.back())) : std::nullopt;
  }

  // Whether an addition is of exp(a) and exp(b), other than the exp(x) + exp(-x) of a tanh.
  bool adds_two_weights(const Node& addition) const {
    const Node& left = nodes_[origin(addition.inputs[0])];
    const Node& right = nodes_[origin(addition.inputs[1])];
    if (!is_exp(left) || !is_exp(right)) return false;
    const NodeId a = origin(left.inputs[0]), b = origin(right.inputs[0]);
    return negated(a) != b && negated(b) != a;
  }

  // What has become of the exps on the way.
  enum class Stage { kPlain, kWeighted, kSummed };

  // Whether the exps are summed as they are, or summed and then divided by or taken the log of.
  bool normalises(NodeId id, Stage stage, std::set<std::pair<NodeId, Stage>>& seen) const {
    if (!seen.emplace(id, stage).second) return false;
    return std::ranges::any_of(nodes_[id].users, [&](NodeId next) {
      const Node& user = nodes_[next];
      if (is_log(user) || is_division(user)) return stage == Stage::kSummed && user.inputs.back() == id;
      if (is_sum(user)) return stage == Stage::kPlain || normalises(next, Stage::kSummed, seen);
      if (user.name == "arith.addf") {
        const auto accumulates = [&](NodeId input) { return accumulation(origin(input)) == &user; };
        if (stage == Stage::kPlain && std::ranges::any_of(user.inputs, accumulates)) return true;
        return (stage == Stage::kSummed || adds_two_weights(user)) && normalises(next, Stage::kSummed, seen);
      }
      if (user.name == "tt.dot") return normalises(next, Stage::kSummed, seen);
      if (user.name == "arith.mulf") return normalises(next, std::max(stage, Stage::kWeighted), seen);
      return only_moves(user) && normalises(next, stage, seen);
    });
  }

  void check_exp(NodeId id) {
    Seen before;
    std::set<std::pair<NodeId, Stage>> after;
    if (is_shifted(nodes_[id].inputs.at(0), before) || !normalises(id, Stage::kPlain, after)) return;
    warn(nodes_[id], "exp of unshifted scores is summed, and overflows fp32 past 88; subtract their maximum first");
  }

  const mlir::Module& module_;
  std::vector<Node> nodes_;
  Found& found_;
};

}  // namespace

std::vector<Warning> find_warnings(const std::vector<const mlir::Module*>& kernels) {
  Found found;
  for (const mlir::Module* module : kernels) Finder(*module, found).find();
  std::vector<Warning> warnings;
  for (const auto& [file, line, message] : found) warnings.push_back({message, file, line});
  return warnings;
}

}  // namespace lark::frontend
