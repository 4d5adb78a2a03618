// Torch's dtypes, and its rule of type promotion.
#include "frontend/aten_dtype.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace lark::frontend::aten {
namespace {

constexpr DType::Kind kInteger = DType::Kind::kInteger;
constexpr DType::Kind kFloat = DType::Kind::kFloat;

constexpr DType kInt16{"int16", "i16", kInteger, 16, 15};

constexpr std::array kDTypes{
    kBool,
    DType{"int8", "i8", kInteger, 8, 7},
    kInt16,
    kInt32,
    kInt64,
    DType{"uint8", "u8", kInteger, 8, 8},
    DType{"uint16", "u16", kInteger, 16, 16},
    DType{"uint32", "u32", kInteger, 32, 32},
    DType{"uint64", "u64", kInteger, 64, 64},
    DType{"float8_e4m3fn", "e4m3", kFloat, 8, 4},
    DType{"float8_e5m2", "e5m2", kFloat, 8, 3},
    DType{"float8_e4m3fnuz", "e4m3fnuz", kFloat, 8, 4},
    DType{"float8_e5m2fnuz", "e5m2fnuz", kFloat, 8, 3},
    DType{"bfloat16", "bf16", kFloat, 16, 8},
    DType{"float16", "f16", kFloat, 16, 11},
    kFloat32,
    kFloat64,
};

// Two dtypes of one kind. PyTorch refuses to mix the wide unsigned types and the 8-bit floats with others.
DType promote(const DType& a, const DType& b) {
  if (a == b) return a;
  if (a.bits == b.bits) return a.is_float() ? kFloat32 : kInt16;
  return a.bits > b.bits ? a : b;
}

}  // namespace

std::optional<DType> find_dtype(std::string_view name) {
  const auto found = std::ranges::find(kDTypes, name, &DType::name);
  return found == kDTypes.end() ? std::nullopt : std::optional(*found);
}

DType result_type(const std::vector<RankedDType>& operands) {
  const auto priority = [](const RankedDType& operand) { return std::tuple(operand.dtype.kind, operand.rank); };
  const RankedDType first = std::ranges::max(operands, {}, priority);
  DType result = first.dtype;
  for (const RankedDType& operand : operands) {
    if (priority(operand) == priority(first)) result = promote(result, operand.dtype);
  }
  return result;
}

}  // namespace lark::frontend::aten
