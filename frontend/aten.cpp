// Reads the Torch steps of a capture, each by its entry in the table of ops.
#include "frontend/aten.h"

#include <nlohmann/json.hpp>

#include "frontend/aten_ops.h"
#include "frontend/translate.h"

namespace lark::frontend {
namespace {

using nlohmann::json;

TorchStep read_expectation(const json& step, const Place& place, const LiteralReader& literal) {
  const json arguments = {{"self", {{"tensor", step.at("view")}}}};
  const json outputs = json::array();
  aten::Call call("a read by host code", arguments, outputs, place, literal);
  const aten::Operand x = call.operand("self");
  std::vector<std::string> values;
  for (const json& value : step.at("values")) {
    if (x.dtype.is_float() || !value.is_number_integer()) call.refuse("of floats");
    values.push_back(value.dump());
  }
  return call.finish(text::list({"expect", call.cast(x, x.dtype), text::list(values)}));
}

}  // namespace

TorchStep read_torch_step(const json& step, const LiteralReader& literal, OpenTies ties) {
  const Place place = place_of(step);
  try {
    if (step.at("kind") == "expect") return read_expectation(step, place, literal);
    const auto name = step.at("op").get<std::string>();
    const auto found = aten::op_table().find(name);
    if (found == aten::op_table().end()) {
      throw ReadError(true, "the Torch op " + name + " has no semantics", place.file, place.line);
    }
    aten::Call call(name, step.at("args"), step.at("outputs"), place, literal);
    call.set_open_ties(ties);
    return call.finish(found->second(call));
  } catch (const json::exception& error) {
    throw ReadError(false, std::string("a Torch step is malformed: ") + error.what(), place.file, place.line);
  }
}

std::vector<std::string> torch_op_names() {
  std::vector<std::string> names;
  for (const auto& [name, reader] : aten::op_table()) names.push_back(name);
  return names;
}

}  // namespace lark::frontend
