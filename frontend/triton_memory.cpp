// Reads pointers, block pointers, loads, stores and atomics, and what else touches the world outside a program.
#include <algorithm>

#include "frontend/triton_site.h"

namespace lark::frontend::triton {
namespace {

using mlir::Type;

std::string cell_type(const Type& type) {
  if (type.kind == Type::kPointer) throw NoSemantics("a pointer kept in memory");
  if (type.kind == Type::kOther || type.width < 8) throw NoSemantics("memory of type " + type.name);
  return type.name;
}

Var widen(const Site& site, std::size_t operand) {
  return site.type(operand).width == 64 ? site.var(operand) : site.emit("(resize true 64)", {site.var(operand)});
}

void read_block_pointer(const Site& site) {
  Value pointer{{site.var(0)}};
  for (std::size_t i = 1; i < site.op.operands.size(); ++i) pointer.vars.push_back(widen(site, i));
  site.define(pointer);
}

void read_advance(const Site& site) {
  Value pointer = site.value(0);
  const std::size_t rank = site.op.operands.size() - 1;
  for (std::size_t d = 0; d < rank; ++d) {
    Var& offset = pointer.vars.at(1 + 2 * rank + d);
    offset = site.emit("addi", {offset, widen(site, 1 + d)});
  }
  site.define(pointer);
}

std::vector<std::int64_t> checked_dimensions(const Site& site) {
  return site.op.has("boundaryCheck") ? site.op.integers("boundaryCheck") : std::vector<std::int64_t>{};
}

// The pointers of a block pointer's elements, and their mask.
std::pair<Var, Var> open_block(const Site& site) {
  const Shape& shape = site.type(0).pointee->shape;
  const std::string op = text::list({"block", text::numbers(shape), std::to_string(element_size(site.type(0))),
                                     text::numbers(checked_dimensions(site))});
  const Var first =
      site.out.emit(site.place, op, site.value(0).vars, 2, 8.0 * static_cast<double>(element_count(shape)));
  return {first, first + 1};
}

void define_loaded(const Site& site, const std::string& op, const std::vector<Var>& operands) {
  std::vector<Touch>& touches = site.out.launch.touches;
  touches.push_back({site.value(0).alloc, false, false, &site.op, site.out.launch.phases.now});
  Var loaded = site.emit(op, operands);
  if (site.out.launch.repeated_loads.contains(&site.op)) {
    // The select makes whatever waits for one of the two loads wait for both.
    const Var again = site.emit(op, operands);
    loaded = site.emit("select", {site.constant(site.result_type().shape, integer_text(1, 1)), loaded, again});
  }
  site.define({.vars = {loaded}, .load = touches.size() - 1, .unfilled = operands.size() == 2});
}

void read_load(const Site& site) {
  constexpr int kPadZero = 1;
  constexpr int kPadNan = 2;
  const Type& type = site.result_type();
  const std::string load = text::list({"load", cell_type(type)});
  if (!site.type(0).is_block_pointer()) {
    const std::vector<std::int64_t> present = site.op.integers("operandSegmentSizes");
    if (site.op.has("padding") || !checked_dimensions(site).empty() || present.size() != 3 || present[2] > present[1]) {
      throw NoSemantics("a load through plain pointers with the options of a block pointer, or a fill with no mask");
    }
    std::vector<Var> operands(site.op.operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = site.moved(i);
    return define_loaded(site, load, operands);
  }
  if (site.op.operands.size() != 1) throw NoSemantics("a masked load through a block pointer");
  const auto [pointers, mask] = open_block(site);
  std::vector<Var> operands = {pointers, mask};
  if (site.op.has("padding")) {
    const std::int64_t padding = site.op.integer("padding");
    const bool is_float = type.kind == Type::kFloat;
    if (padding != kPadZero && (padding != kPadNan || !is_float)) throw NoSemantics("a load with an unknown padding");
    const std::string zero = is_float ? exact_text(0) : integer_text(type.width, 0);
    operands.push_back(site.constant(type.shape, padding == kPadNan ? "nan" : zero));
  }
  define_loaded(site, load, operands);
}

void write(const Site& site, const std::string& op, const std::vector<Var>& operands) {
  site.out.launch.touches.push_back({site.value(0).alloc, true, false, &site.op, site.out.launch.phases.now});
  site.out.emit(site.place, op, operands, 0, static_cast<double>(element_count(site.type(1).shape)));
}

void read_store(const Site& site) {
  const std::string store = text::list({"store", cell_type(site.type(1))});
  const bool masked = site.op.operands.size() > 2;
  if (site.type(0).is_block_pointer()) {
    if (masked) throw NoSemantics("a masked store through a block pointer");
    const Var stored = site.moved(1);
    const auto [pointers, mask] = open_block(site);
    return write(site, store, {pointers, stored, mask});
  }
  if (!checked_dimensions(site).empty()) throw NoSemantics("a store through plain pointers with a boundary check");
  std::vector<Var> operands = {site.var(0), site.moved(1)};
  if (masked) operands.push_back(site.var(2));
  write(site, store, operands);
}

// In the order of Triton's numbers, from 1. The next is `xchg`.
const std::vector<std::string> kAtomics = {"and", "or", "xor", "add", "fadd", "max", "min", "umax", "umin"};

// The ordering that `sem` asks for is not modelled, which can only turn up more races.
void read_atomic(const Site& site) {
  constexpr int kScopeProgram = 2;
  const std::int64_t kind = site.op.integer("atomic_rmw_op");
  if (kind < 1 || kind > std::ssize(kAtomics)) throw NoSemantics("atomic_xchg, whose outcome depends on the schedule");
  if (site.module().uses[site.op.results.at(0)] > 0) {
    throw NoSemantics("an atomic whose result is used, which depends on the schedule");
  }
  if (site.op.integer("scope") == kScopeProgram && element_count(site.out.launch.grid) > 1) {
    throw NoSemantics("an atomic of scope cta, which is not atomic between programs");
  }
  write(site, text::list({"atomic", kAtomics[kind - 1], cell_type(site.type(1))}), site.vars());
  site.define({});
}

OpReader grid_query(const std::string& name) {
  return {[name](const Site& site) {
            const std::int64_t axis = site.op.integer("axis");
            const auto extent = static_cast<double>(site.out.launch.grid.at(axis));
            const Range range = name == "program_id"
                                    ? Range{0, extent - 1}
                                    : Range{static_cast<double>(site.out.launch.least_grid.at(axis)), extent};
            site.define({{site.emit(text::list({name, std::to_string(axis)}), {})}, Value::kComputed, range});
          },
          {"axis"}};
}

void require(const Site& site, const std::string& message) {
  site.check(text::list({"holds", text::quote(message)}), site.vars());
}

}  // namespace

void add_memory(OpTable& table) {
  table["tt.addptr"] = {
      [](const Site& site) { site.define_as(text::list({"addptr", std::to_string(element_size(site.type(0)))})); }};
  table["tt.ptr_to_int"] = {[](const Site& site) {
    if (!site.value(0).is_zero) throw NoSemantics(kAddressUse);
    site.define({.vars = {site.var(0)}, .origin = Value::kAddress, .is_zero = site.value(0).is_zero});
  }};
  table["tt.make_tensor_ptr"] = {read_block_pointer, {"order"}};
  table["tt.advance"] = {read_advance};
  table["tt.load"] = {read_load, {"boundaryCheck", "cache", "evict", "isVolatile", "operandSegmentSizes", "padding"}};
  table["tt.store"] = {read_store, {"boundaryCheck", "cache", "evict"}};
  table["tt.atomic_rmw"] = {read_atomic, {"atomic_rmw_op", "scope", "sem"}};
  for (std::size_t kind = 1; kind <= kAtomics.size(); ++kind)
    table["tt.atomic_rmw"].cases.push_back(std::to_string(kind));

  table["tt.get_program_id"] = grid_query("program_id");
  table["tt.get_num_programs"] = grid_query("num_programs");
  table["gpu.barrier"] = {[](const Site& site) {
    site.check("barrier", {});
    site.out.launch.phases.barrier();
  }};
  table["tt.print"] = {[](const Site&) {}, {"hex", "isSigned", "prefix"}};
  table["tt.assert"] = {[](const Site& site) { require(site, "device_assert fails: " + site.op.string("message")); },
                        {"message"}};
  table["llvm.intr.assume"] = {[](const Site& site) { require(site, "the condition of assume is false"); },
                               {"op_bundle_sizes"}};
}

}  // namespace lark::frontend::triton
