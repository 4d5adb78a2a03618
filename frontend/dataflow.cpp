// Builds the graph of a kernel's values.
#include "frontend/dataflow.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

namespace lark::frontend::triton {
namespace {

using mlir::Operation;
using mlir::ValueId;
using Nodes = std::vector<NodeId>;

// Calls past these limits are not inlined.
constexpr int kDeepestCall = 32;
constexpr std::size_t kMostNodes = 200'000;

const mlir::Type kBoolean{mlir::Type::kInteger, 1, "i1", {}, nullptr};

class Builder {
 public:
  explicit Builder(const mlir::Module& module) : module_(module) {}

  Dataflow build() && {
    Frame frame;
    region(module_.entry_function().regions.at(0), frame);
    return {std::move(nodes_), complete_};
  }

 private:
  struct Frame {
    std::map<ValueId, NodeId> values;
    std::optional<Place> call_site;  // Set within Triton's library.
    int depth = 0;
  };

  // A value that no operation defines, such as a region's argument, merges whatever is passed to it.
  NodeId node(ValueId value, Frame& frame) {
    const auto [found, is_new] = frame.values.emplace(value, nodes_.size());
    if (is_new) nodes_.push_back({kMerged, nullptr, &module_.types.at(value), {}, {}, {}, {}});
    return found->second;
  }

  Nodes nodes(const std::vector<ValueId>& values, Frame& frame) {
    Nodes result;
    for (ValueId value : values) result.push_back(node(value, frame));
    return result;
  }

  void link(NodeId from, NodeId to) {
    nodes_[to].inputs.push_back(from);
    nodes_[from].users.push_back(to);
  }

  // Aligned at the ends, since a loop's bounds and counter and a condition come before the values that are passed.
  void pass(const Nodes& from, const Nodes& to) {
    for (std::size_t i = 1; i <= std::min(from.size(), to.size()); ++i) link(from[from.size() - i], to[to.size() - i]);
  }

  void steer(const Nodes& conditions, const Nodes& values) {
    for (NodeId condition : conditions) std::ranges::copy(values, std::back_inserter(nodes_[condition].steers));
  }

  // Gives what each of the region's exits yields or returns.
  std::vector<Nodes> region(const mlir::Region& blocks, Frame& frame) {
    std::vector<Nodes> exits;
    const std::size_t outer = conditions_.size();
    for (const mlir::Block& block : blocks) {
      for (const Operation& op : block.operations) {
        const Nodes operands = nodes(op.operands, frame);
        if (op.name == "scf.yield" || op.name == "scf.condition" || op.name == "tt.return") {
          if (!returns_poison(operands)) exits.push_back(operands);
        } else if (op.name == "cf.br") {
          const auto target = std::ranges::find(blocks, op.successors.at(0), &mlir::Block::label);
          if (target != blocks.end()) pass(operands, nodes(target->arguments, frame));
        } else if (op.name == "cf.cond_br") {
          // An early return, which decides whether the rest of the function runs.
          for (const mlir::Block& target : blocks) steer(operands, nodes(target.arguments, frame));
          conditions_.push_back(operands.at(0));
        } else {
          operation(op, operands, frame);
        }
      }
    }
    returns_under_.assign(conditions_.begin() + static_cast<std::ptrdiff_t>(outer), conditions_.end());
    conditions_.resize(outer);
    return exits;
  }

  // As the unreachable block at the end of each function does.
  bool returns_poison(const Nodes& results) const {
    return !results.empty() && std::ranges::all_of(results, [&](NodeId id) { return nodes_[id].name == "ub.poison"; });
  }

  void operation(const Operation& op, const Nodes& operands, Frame& frame) {
    const Place place = frame.call_site.value_or(op.place);
    const Nodes results = nodes(op.results, frame);
    steer(conditions_, results);
    for (NodeId operand : operands) {
      if (is_tile(*nodes_[operand].type)) steer(conditions_, {operand});
    }
    const std::size_t outer = conditions_.size();
    if (op.name == "tt.call" && frame.depth < kDeepestCall && nodes_.size() < kMostNodes) {
      const std::string name = op.string("callee");
      const mlir::Region& body = module_.function(name).regions.at(0);
      Frame inner{{}, name.starts_with("triton.language.") ? std::optional(place) : std::nullopt, frame.depth + 1};
      pass(operands, nodes(body.at(0).arguments, inner));
      for (const Nodes& exit : region(body, inner)) pass(exit, results);
      steer(returns_under_, results);
    } else if (op.name == "scf.if") {
      conditions_.push_back(operands.at(0));
      steer(operands, results);
      for (const mlir::Region& arm : op.regions) {
        for (const Nodes& exit : region(arm, frame)) pass(exit, results);
      }
    } else if (op.name == "scf.for" || op.name == "scf.while") {
      loop(op, operands, results, frame);
    } else {
      for (NodeId result : results) {
        nodes_[result].name = op.name;
        nodes_[result].op = &op;
        nodes_[result].place = place;
        for (NodeId operand : operands) link(operand, result);
      }
      // A call that is not inlined may do anything.
      if (op.name == "tt.call") complete_ = false;
    }
    conditions_.resize(outer);
  }

  void loop(const Operation& op, const Nodes& operands, const Nodes& results, Frame& frame) {
    const bool is_for = op.name == "scf.for";
    Nodes carried = nodes(op.regions.at(0).at(0).arguments, frame);
    if (is_for) carried.erase(carried.begin());
    for (NodeId value : carried) {
      nodes_[value].name = kCarried;
      if (is_for) nodes_[value].trips = trips(operands);
    }
    pass(operands, carried);
    // A `while` learns its condition only after the first region, so a node stands for it.
    const Nodes bounds = is_for ? Nodes(operands.begin(), operands.begin() + 3) : Nodes{nodes_.size()};
    if (!is_for) nodes_.push_back({kMerged, nullptr, &kBoolean, {}, {}, {}, {}});
    conditions_.insert(conditions_.end(), bounds.begin(), bounds.end());
    steer(bounds, results);
    steer(bounds, nodes(op.regions[0][0].arguments, frame));
    // A loop of no rounds gives its first values.
    for (std::size_t i = 0; is_for && i < results.size(); ++i) steer({operands.at(3 + i)}, {results[i]});
    for (const Nodes& exit : region(op.regions[0], frame)) {
      if (!is_for) steer({exit.at(0)}, bounds);
      pass(exit, results);
      pass(exit, is_for ? carried : nodes(op.regions.at(1).at(0).arguments, frame));
    }
    if (is_for) return;
    for (const Nodes& exit : region(op.regions.at(1), frame)) pass(exit, carried);
  }

  std::optional<std::int64_t> constant(NodeId id) const {
    const Node& value = nodes_[id];
    if (value.name == "arith.constant") return value.op->integer("value");
    const bool is_cast = value.name == "arith.bitcast" || value.name == "arith.extsi";
    return is_cast ? constant(value.inputs.at(0)) : std::nullopt;
  }

  std::optional<std::int64_t> trips(const Nodes& bounds) const {
    const auto low = constant(bounds.at(0)), high = constant(bounds.at(1)), step = constant(bounds.at(2));
    if (!low || !high || !step || *step <= 0) return std::nullopt;
    return std::max<std::int64_t>(0, (*high - *low + *step - 1) / *step);
  }

  const mlir::Module& module_;
  std::vector<Node> nodes_;
  Nodes conditions_;     // Those under which the present operation runs.
  Nodes returns_under_;  // Those of the early returns of the last region.
  bool complete_ = true;
};

}  // namespace

Dataflow dataflow(const mlir::Module& module) { return Builder(module).build(); }

bool is_tile(const mlir::Type& type) {
  return element_count(type.is_block_pointer() ? type.pointee->shape : type.shape) > 1;
}

std::set<const Operation*> private_loads(const mlir::Module& module) {
  const auto [nodes, complete] = dataflow(module);
  std::vector<Nodes> sources(nodes.size());
  Nodes work;
  for (NodeId id = 0; id < nodes.size(); ++id) {
    for (NodeId user : nodes[id].users) sources[user].push_back(id);
    for (NodeId steered : nodes[id].steers) sources[steered].push_back(id);
    if (is_tile(*nodes[id].type)) work.push_back(id);
  }
  // Every warp also makes each load of a scalar, and could stray out of bounds on a value that the first never sees.
  for (NodeId id = 0; id < nodes.size(); ++id) {
    if (nodes[id].name == "tt.load") std::ranges::copy(sources[id], std::back_inserter(work));
  }
  std::vector<bool> spreads(nodes.size());
  while (!work.empty()) {
    const NodeId id = work.back();
    work.pop_back();
    if (!spreads[id]) std::ranges::copy(sources[id], std::back_inserter(work));
    spreads[id] = true;
  }
  std::set<const Operation*> loads;
  for (const Node& node : nodes) {
    if (complete && node.name == "tt.load") loads.insert(node.op);
  }
  for (NodeId id = 0; id < nodes.size(); ++id) {
    if (spreads[id]) loads.erase(nodes[id].op);
  }
  return loads;
}

}  // namespace lark::frontend::triton
