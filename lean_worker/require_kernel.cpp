// Follows the task's float inputs through the wrapper's steps, one allocation at a time.
#include "lean_worker/require_kernel.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "lean_worker/json_problem.h"

namespace lark {
namespace {

using nlohmann::json;

// Where an allocation's contents come from. In a mix, the later one counts.
enum class Origin { kConstant, kInput, kKernel };

// "aten.add.Tensor" is "add".
std::string base_name(const std::string& op) {
  const std::size_t start = op.find('.') + 1;
  return op.substr(start, op.find('.', start) - start);
}

bool only_moves_data(const std::string& name) {
  static const std::set<std::string> kMoves = {"cat",
                                               "clone",
                                               "constant_pad_nd",
                                               "copy",
                                               "embedding",
                                               "fill",
                                               "flip",
                                               "gather",
                                               "index",
                                               "index_put",
                                               "index_select",
                                               "repeat",
                                               "repeat_interleave",
                                               "roll",
                                               "scatter",
                                               "select_scatter",
                                               "slice_scatter",
                                               "stack",
                                               "zero"};
  return kMoves.contains(name) || name.ends_with("_copy") || name.ends_with("_like") || name.starts_with("new_");
}

// The allocations that a step's arguments or outputs mention.
void collect_allocations(const json& value, std::vector<std::size_t>& found) {
  if (value.is_object() && value.contains("alloc")) return found.push_back(value.at("alloc").get<std::size_t>());
  if (!value.is_structured()) return;
  for (const json& item : value) collect_allocations(item, found);
}

std::vector<std::size_t> allocations_in(const json& value) {
  std::vector<std::size_t> found;
  collect_allocations(value, found);
  return found;
}

bool is_float_input(const json& allocation) {
  return allocation.at("init") == "floats" || allocation.at("init").contains("floats");
}

// Whether a kernel may have changed this input in place, which the reference must then do too.
bool may_be_changed(const json& variant, std::size_t allocation) {
  if (variant.at("reference").is_null()) return true;
  const json& steps = variant.at("reference").at("steps");
  return std::any_of(steps.begin(), steps.end(), [&](const json& step) {
    return std::ranges::count(allocations_in(step.value("outputs", json())), allocation) > 0;
  });
}

std::optional<pb::Problem> check_variant(const json& variant) {
  std::vector<Origin> origins;
  for (const json& allocation : variant.at("allocations")) {
    origins.push_back(is_float_input(allocation) ? Origin::kInput : Origin::kConstant);
  }
  bool launched = false;
  for (const json& step : variant.at("program").at("steps")) {
    const std::vector<std::size_t> operands = allocations_in(step.value("args", json()));
    if (step.at("kind") == "launch") {
      launched = true;
      for (const std::size_t i : operands) {
        const bool fresh = !is_float_input(variant.at("allocations").at(i));
        if (fresh || may_be_changed(variant, i)) origins[i] = Origin::kKernel;
      }
    } else if (step.at("kind") == "torch") {
      Origin origin = Origin::kConstant;
      for (const std::size_t i : operands) origin = std::max(origin, origins.at(i));
      const std::string op = step.at("op");
      if (origin == Origin::kInput && !only_moves_data(base_name(op))) {
        return make_problem(pb::ERROR, "--require-kernel: the wrapper leaves " + op + " on its inputs to PyTorch",
                            file_of(step), line_of(step));
      }
      for (const std::size_t i : allocations_in(step.at("outputs"))) origins.at(i) = std::max(origins.at(i), origin);
    }
  }
  if (!launched) return make_problem(pb::ERROR, "--require-kernel: the wrapper launches no kernel");
  return std::nullopt;
}

}  // namespace

std::optional<pb::Problem> find_computing_left_to_torch(const json& capture) {
  for (const json& variant : capture.at("variants")) {
    if (auto problem = check_variant(variant)) return problem;
  }
  return std::nullopt;
}

}  // namespace lark
