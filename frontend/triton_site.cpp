// Writes the statements of a region, and numbers its variables.
#include "frontend/triton_site.h"

#include <algorithm>

#include "frontend/translate.h"

namespace lark::frontend::triton {
namespace {

// Calls are written out where they are made, and code after an early return once for each path to it.
constexpr std::size_t kMostStatements = 500'000;

const Shape& shape_of(const Site& site) {
  static const Shape scalar;
  if (!site.op.results.empty()) return site.result_type().shape;
  return site.op.operands.empty() ? scalar : site.type(0).shape;
}

}  // namespace

void Phases::barrier() {
  now = parents_.size();
  parents_.push_back(now);
}

void Phases::join(std::size_t other) {
  const std::size_t a = root(now);
  const std::size_t b = root(other);
  parents_[std::max(a, b)] = std::min(a, b);
}

std::size_t Phases::root(std::size_t phase) const {
  while (parents_[phase] != phase) phase = parents_[phase];
  return phase;
}

std::vector<Value> RegionWriter::declare(const std::vector<mlir::ValueId>& values) {
  std::vector<Value> declared(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const mlir::Type& type = launch.kernel.module.types[values[i]];
    const std::size_t parts = type.is_block_pointer() ? 1 + 3 * type.pointee->shape.size() : 1;
    for (std::size_t part = 0; part < parts; ++part) declared[i].vars.push_back(next_++);
  }
  return declared;
}

void RegionWriter::statement(const std::string& text, const Place& place) {
  if (++launch.statements > kMostStatements) {
    throw ReadError(true,
                    "the kernel has more than " + std::to_string(kMostStatements) + " operations on all its paths",
                    place.file, place.line);
  }
  text_ += text;
  text_ += ' ';
}

Var RegionWriter::emit(const Place& place, const std::string& op, const std::vector<Var>& operands, int results,
                       double work) {
  statement(text::list({"op", text::place(place), op, text::numbers(operands)}), place);
  launch.cost += repeats * work;
  next_ += results;
  return next_ - results;
}

std::string RegionWriter::finish(const std::vector<Var>& results) const {
  std::string yield = "(yield";
  for (Var result : results) yield += " " + std::to_string(result);
  return "(" + text_ + yield + "))";
}

Var Site::moved(std::size_t operand) const {
  const Value& v = value(operand);
  if (v.origin == Value::kReordered) throw NoSemantics(kReorderedUse);
  if (v.origin == Value::kAddress) throw NoSemantics(kAddressUse);
  if (v.vars.size() != 1) throw NoSemantics(op.name + " of a block pointer");
  return v.vars[0];
}

Var Site::var(std::size_t operand) const {
  if (value(operand).origin == Value::kFloatBits)
    throw NoSemantics("arithmetic on the bits of a float (" + op.name + ", as in atomic_max and atomic_min of floats)");
  return moved(operand);
}

std::vector<Var> Site::vars() const {
  std::vector<Var> all(op.operands.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = var(i);
  return all;
}

void Site::define(Value value, std::size_t result) const {
  std::set<std::optional<std::int64_t>> allocs;
  for (std::size_t i = 0; i < op.operands.size() && result_type(result).kind == mlir::Type::kPointer; ++i) {
    if (type(i).kind == mlir::Type::kPointer) allocs.insert(this->value(i).alloc);
  }
  value.alloc = allocs.size() == 1 ? *allocs.begin() : std::nullopt;
  for (std::size_t i = 0; i < op.operands.size(); ++i) value.unfilled |= this->value(i).unfilled;
  values[op.results.at(result)] = std::move(value);
}

Var Site::emit(const std::string& text, const std::vector<Var>& operands) const {
  return out.emit(place, text, operands, 1, static_cast<double>(element_count(shape_of(*this))));
}

void Site::check(const std::string& text, const std::vector<Var>& operands) const {
  out.emit(place, text, operands, 0, static_cast<double>(element_count(shape_of(*this))));
}

Var Site::constant(const Shape& shape, const std::string& literal) const {
  return out.emit(place, text::list({"constant", text::numbers(shape), literal}), {}, 1,
                  static_cast<double>(element_count(shape)));
}

int element_size(const mlir::Type& pointer) {
  if (pointer.kind != mlir::Type::kPointer) throw NoSemantics("an address of type " + pointer.name);
  if (pointer.pointee->kind == mlir::Type::kOther) throw NoSemantics("a pointer to " + pointer.pointee->name);
  return (pointer.pointee->width + 7) / 8;
}

std::string integer_text(int width, std::int64_t value) {
  return text::list({"int", std::to_string(width), std::to_string(value)});
}

std::vector<Var> flatten(const std::vector<Value>& values) {
  std::vector<Var> vars;
  for (const Value& value : values) vars.insert(vars.end(), value.vars.begin(), value.vars.end());
  return vars;
}

}  // namespace lark::frontend::triton
