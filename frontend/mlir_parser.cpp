// Parses MLIR's generic form, in which every operation reads
//   %results = "name"(%operands)[^successors] <{properties}> ({regions}) {attributes} : (types) -> types loc(…)
#include <algorithm>
#include <cctype>
#include <charconv>

#include "frontend/mlir.h"
#include "frontend/translate.h"

namespace lark::frontend::mlir {
namespace {

constexpr int kMaxDepth = 200;

// A position in the source, and the tokens at it. Each method skips space and comments first.
class Cursor {
 public:
  explicit Cursor(std::string_view source, std::size_t at = 0) : source_(source), at_(at) {}

  [[noreturn]] void fail(const std::string& what) const {
    const std::string_view before = source_.substr(0, at_);
    const std::size_t line = std::count(before.begin(), before.end(), '\n') + 1;
    const std::size_t column = at_ - (before.rfind('\n') + 1) + 1;
    throw ReadError(
        false, "cannot read the kernel's IR at " + std::to_string(line) + ":" + std::to_string(column) + ": " + what);
  }

  // The next character, or '\0' at the end.
  char peek() {
    while (at_ < source_.size()) {
      if (source_.substr(at_).starts_with("//")) {
        skip_line();
      } else if (std::isspace(static_cast<unsigned char>(source_[at_]))) {
        ++at_;
      } else {
        return source_[at_];
      }
    }
    return '\0';
  }

  void skip_line() { at_ = std::min(source_.find('\n', at_), source_.size()); }

  bool accept(std::string_view token) {
    peek();
    if (!source_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail("expected '" + std::string(token) + "'");
  }

  std::string word() {
    peek();
    const std::size_t start = at_;
    while (at_ < source_.size() && (std::isalnum(static_cast<unsigned char>(source_[at_])) ||
                                    std::string_view("_.$-").find(source_[at_]) != std::string_view::npos)) {
      ++at_;
    }
    if (at_ == start) fail("expected a name");
    return std::string(source_.substr(start, at_ - start));
  }

  int number() {
    peek();
    int value = 0;
    const auto [end, error] = std::from_chars(source_.data() + at_, source_.data() + source_.size(), value);
    if (error != std::errc() || value < 0) fail("expected a number");
    at_ = end - source_.data();
    return value;
  }

  std::string string() {
    if (peek() != '"') fail("expected a string");
    const std::size_t start = at_;
    skip_string();
    return unescape(source_.substr(start, at_ - start));
  }

  // Everything before the first comma or closing bracket that is outside all brackets.
  std::string balanced() {
    peek();
    const std::size_t start = at_;
    for (int depth = 0; at_ < source_.size();) {
      const char c = source_[at_];
      if (c == '"') {
        skip_string();
        continue;
      }
      const bool closes = c == ')' || c == ']' || c == '}' || (c == '>' && source_[at_ - 1] != '-');
      if (depth == 0 && (closes || c == ',')) return std::string(source_.substr(start, at_ - start));
      depth += closes ? -1 : c == '(' || c == '[' || c == '{' || c == '<';
      ++at_;
    }
    fail("a bracket is not closed");
  }

  // Calls `item` for each member of a list that is separated by commas, and takes the closing bracket.
  template <typename Item>
  void list_until(std::string_view close, Item item) {
    if (accept(close)) return;
    do {
      item();
    } while (accept(","));
    expect(close);
  }

 private:
  void skip_string() {
    std::size_t end = at_ + 1;
    while (end < source_.size() && source_[end] != '"') end += source_[end] == '\\' ? 2 : 1;
    if (end >= source_.size()) fail("a string is not closed");
    at_ = end + 1;
  }

  std::string_view source_;
  std::size_t at_;
};

Type scalar_type(const std::string& name) {
  static const std::map<std::string, std::pair<int, std::string>> floats = {{"f64", {64, "f64"}},
                                                                            {"f32", {32, "f32"}},
                                                                            {"f16", {16, "f16"}},
                                                                            {"bf16", {16, "bf16"}},
                                                                            {"f8E4M3FN", {8, "e4m3"}},
                                                                            {"f8E5M2", {8, "e5m2"}},
                                                                            {"f8E4M3FNUZ", {8, "e4m3fnuz"}},
                                                                            {"f8E5M2FNUZ", {8, "e5m2fnuz"}}};
  if (const auto found = floats.find(name); found != floats.end()) {
    return {Type::kFloat, found->second.first, found->second.second, {}, nullptr};
  }
  for (int width : {1, 8, 16, 32, 64}) {
    if (name == "i" + std::to_string(width)) return {Type::kInteger, width, name, {}, nullptr};
  }
  return {Type::kOther, 0, name, {}, nullptr};
}

class Parser {
 public:
  explicit Parser(std::string_view source) : in_(source) {
    // Most aliases of locations come after their uses, each on a line of its own.
    for (std::size_t at = 0; at < source.size(); at = std::min(source.find('\n', at), source.size()) + 1) {
      if (source[at] != '#') continue;
      Cursor alias(source, at + 1);
      const std::string name = alias.word();
      alias.expect("=");
      if (alias.accept("loc(")) aliases_.emplace(name, alias);
    }
  }

  Module run() {
    skip_aliases();
    module_.top = operation();
    skip_aliases();
    if (in_.peek() != '\0') in_.fail("expected the end");
    return std::move(module_);
  }

 private:
  // The values that one name stands for: `%x:2` defines `%x#0` and `%x#1`.
  struct Group {
    ValueId first;
    std::size_t count;
  };

  void skip_aliases() {
    while (in_.peek() == '#') in_.skip_line();
  }

  // A name's location is that of its child, a call's is the callee's, and a fused one is its first.
  Place location(Cursor& in, int depth) {
    if (depth > kMaxDepth) in.fail("locations nest too deeply");
    Place place;
    if (in.accept("#")) {
      const std::string name = in.word();
      const auto found = aliases_.find(name);
      if (found == aliases_.end()) in.fail("#" + name + " is not defined");
      Cursor definition = found->second;
      place = location(definition, depth + 1);
    } else if (in.accept("callsite(")) {
      place = location(in, depth + 1);
      in.balanced();
      in.expect(")");
    } else if (in.accept("fused[")) {
      place = location(in, depth + 1);
      while (in.accept(",")) in.balanced();
      in.expect("]");
    } else if (!in.accept("unknown")) {
      std::string name = in.string();
      if (in.accept(":")) {
        place = {std::move(name), in.number()};
        if (in.accept(":")) in.number();
      } else if (in.accept("(")) {
        place = location(in, depth + 1);
        in.expect(")");
      }
    }
    return place;
  }

  Place trailing_location() {
    if (!in_.accept("loc(")) return {};
    Place place = location(in_, 0);
    in_.expect(")");
    return place;
  }

  Type type(int depth = 0) {
    if (depth > kMaxDepth) in_.fail("types nest too deeply");
    if (in_.accept("tensor<")) {
      Shape shape;
      while (std::isdigit(static_cast<unsigned char>(in_.peek()))) {
        shape.push_back(in_.number());
        in_.expect("x");
      }
      Type tensor = type(depth + 1);
      tensor.shape = shape;
      in_.expect(">");
      return tensor;
    }
    if (in_.accept("!tt.ptr<")) {
      Type pointer{Type::kPointer, 64, "pointer", {}, std::make_shared<Type>(type(depth + 1))};
      if (in_.accept(",") && in_.number() != 1) pointer = scalar_type("a pointer outside global memory");
      in_.expect(">");
      return pointer;
    }
    if (in_.accept("!")) {
      Type other = scalar_type("!" + in_.word());
      if (in_.accept("<")) in_.list_until(">", [&] { in_.balanced(); });
      return other;
    }
    return scalar_type(in_.word());
  }

  std::vector<Type> types() {
    if (!in_.accept("(")) return {type()};
    std::vector<Type> all;
    in_.list_until(")", [&] { all.push_back(type()); });
    return all;
  }

  ValueId new_value(Type type) {
    module_.types.push_back(std::move(type));
    module_.uses.push_back(0);
    return module_.types.size() - 1;
  }

  ValueId use() {
    in_.expect("%");
    const std::string name = in_.word();
    const std::size_t index = in_.accept("#") ? in_.number() : 0;
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->find(name); found != scope->end() && index < found->second.count) {
        ++module_.uses[found->second.first + index];
        return found->second.first + index;
      }
    }
    in_.fail("%" + name + " is not defined");
  }

  void attributes(Operation& op) {
    in_.list_until("}", [&] {
      const std::string key = in_.peek() == '"' ? in_.string() : in_.word();
      op.attributes[key] = in_.accept("=") ? in_.balanced() : "";
    });
  }

  void block_header(Block& block) {
    block.label = in_.word();
    if (in_.accept("(")) {
      in_.list_until(")", [&] {
        in_.expect("%");
        const std::string name = in_.word();
        in_.expect(":");
        block.arguments.push_back(new_value(type()));
        scopes_.back()[name] = {block.arguments.back(), 1};
        trailing_location();
      });
    }
    in_.expect(":");
  }

  Region region() {
    if (scopes_.size() > kMaxDepth) in_.fail("regions nest too deeply");
    in_.expect("{");
    scopes_.emplace_back();
    Region blocks;
    while (!in_.accept("}")) {
      if (in_.accept("^")) {
        block_header(blocks.emplace_back());
      } else {
        if (blocks.empty()) blocks.emplace_back();
        blocks.back().operations.push_back(operation());
      }
    }
    scopes_.pop_back();
    return blocks;
  }

  Operation operation() {
    std::vector<std::pair<std::string, std::size_t>> names;
    if (in_.peek() == '%') {
      in_.list_until("=", [&] {
        in_.expect("%");
        std::string name = in_.word();
        names.emplace_back(std::move(name), in_.accept(":") ? in_.number() : 1);
      });
    }
    if (in_.peek() != '"') in_.fail("expected an operation in generic form");
    Operation op;
    op.name = in_.string();
    in_.expect("(");
    in_.list_until(")", [&] { op.operands.push_back(use()); });
    if (in_.accept("[")) {
      in_.list_until("]", [&] {
        in_.expect("^");
        op.successors.push_back(in_.word());
      });
    }
    if (in_.accept("<{")) {
      attributes(op);
      in_.expect(">");
    }
    if (in_.accept("(")) in_.list_until(")", [&] { op.regions.push_back(region()); });
    if (in_.accept("{")) attributes(op);
    in_.expect(":");
    if (types().size() != op.operands.size()) in_.fail("expected a type for each operand of " + op.name);
    in_.expect("->");
    for (Type& result : types()) op.results.push_back(new_value(std::move(result)));

    ValueId next = module_.types.size() - op.results.size();
    for (const auto& [name, count] : names) {
      scopes_.back()[name] = {next, count};
      next += count;
    }
    if (next != module_.types.size()) in_.fail("expected a type for each result of " + op.name);
    op.place = trailing_location();
    return op;
  }

  Cursor in_;
  std::map<std::string, Cursor> aliases_;
  std::vector<std::map<std::string, Group>> scopes_{1};
  Module module_;
};

}  // namespace

Module parse(std::string_view source) { return Parser(source).run(); }

}  // namespace lark::frontend::mlir
