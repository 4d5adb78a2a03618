// MLIR modules, parsed from the generic form. Only the types that Triton's front end makes are told apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/text.h"

namespace lark::frontend::mlir {

// A scalar, or a tensor of them.
struct Type {
  enum Kind { kInteger, kFloat, kPointer, kOther };

  Kind kind = kOther;
  int width = 0;
  std::string name;  // "i32", "bf16", "e4m3" as Lean spells them; for kOther, as MLIR does.
  Shape shape;       // Empty for a scalar.
  std::shared_ptr<const Type> pointee;

  bool is_block_pointer() const { return kind == kPointer && !pointee->shape.empty(); }
};

// Unique within a module, though names are not.
using ValueId = std::size_t;

struct Operation;

struct Block {
  std::string label;
  std::vector<ValueId> arguments;
  std::vector<Operation> operations;
};

using Region = std::vector<Block>;

struct Operation {
  std::string name;
  std::vector<ValueId> operands;
  std::vector<ValueId> results;
  std::vector<std::string> successors;
  std::vector<Region> regions;
  // Properties and attributes together, each as it was written. A unit attribute is empty.
  std::map<std::string, std::string> attributes;
  Place place;

  bool has(const std::string& attribute) const { return attributes.contains(attribute); }

  // These throw ReadError if the attribute is missing or of another sort.
  const std::string& attribute(const std::string& key) const;
  std::string literal(const std::string& key) const;  // "1.5" of `1.5 : f32` or of `dense<1.5> : tensor<4xf32>`
  std::int64_t integer(const std::string& key) const;
  std::vector<std::int64_t> integers(const std::string& key) const;  // `array<i32: 1, 0>` or `dense<[1, 8]> : …`
  std::string string(const std::string& key) const;                  // `"text"`, `@symbol` or `@"symbol"`
};

struct Module {
  Operation top;
  std::vector<Type> types;  // Of each value.
  std::vector<int> uses;    // Of each value.

  // These throw ReadError if there is no such `tt.func`.
  const Operation& function(const std::string& name) const;
  const Operation& entry_function() const;
};

// Throws ReadError, with the line and column within `source`.
Module parse(std::string_view source);

// The text between the quotes of a string, without its escapes.
std::string unescape(std::string_view quoted);

}  // namespace lark::frontend::mlir
