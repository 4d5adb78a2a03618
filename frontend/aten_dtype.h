// Torch's dtypes, and its rule of type promotion.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace lark::frontend::aten {

struct DType {
  // In the order of promotion.
  enum class Kind { kBool, kInteger, kFloat };

  std::string_view name;  // As PyTorch spells it.
  std::string_view text;  // As Lean does.
  Kind kind;
  int bits;
  int digits;  // It holds every natural number below 2^digits.

  bool is_float() const { return kind == Kind::kFloat; }
  bool is_integer() const { return kind == Kind::kInteger; }
  bool is_unsigned() const { return digits == bits; }
  bool operator==(const DType&) const = default;
};

inline constexpr DType kBool{"bool", "bool", DType::Kind::kBool, 1, 1};
inline constexpr DType kInt32{"int32", "i32", DType::Kind::kInteger, 32, 31};
inline constexpr DType kInt64{"int64", "i64", DType::Kind::kInteger, 64, 63};
inline constexpr DType kFloat32{"float32", "f32", DType::Kind::kFloat, 32, 24};
inline constexpr DType kFloat64{"float64", "f64", DType::Kind::kFloat, 64, 53};

std::optional<DType> find_dtype(std::string_view name);

// An operand decides the result's dtype only if no operand of a higher rank is of its kind or a later one.
enum class Rank { kNumber, kZeroDimensional, kDimensioned };

struct RankedDType {
  DType dtype;
  Rank rank;
};

// torch.result_type, for one or more operands.
DType result_type(const std::vector<RankedDType>& operands);

}  // namespace lark::frontend::aten
