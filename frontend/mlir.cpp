// Reads the attributes and functions of a parsed module.
#include "frontend/mlir.h"

#include <charconv>

#include "frontend/translate.h"

namespace lark::frontend::mlir {
namespace {

[[noreturn]] void malformed(const Operation& op, const std::string& key, const std::string& wanted) {
  throw ReadError(false, "the attribute " + key + " of " + op.name + " should be " + wanted, op.place.file,
                  op.place.line);
}

std::int64_t parse_integer(const Operation& op, const std::string& key, std::string_view digits) {
  while (digits.starts_with(' ')) digits.remove_prefix(1);
  if (digits == "true" || digits == "false") return digits == "true";
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) malformed(op, key, "an integer");
  return value;
}

template <typename Predicate>
const Operation& find_function(const Module& module, const std::string& description, Predicate wanted) {
  for (const Region& region : module.top.regions) {
    for (const Block& block : region) {
      for (const Operation& op : block.operations) {
        if (op.name == "tt.func" && op.regions.size() == 1 && !op.regions[0].empty() && wanted(op)) return op;
      }
    }
  }
  throw ReadError(false, "the kernel's IR has no " + description);
}

}  // namespace

std::string unescape(std::string_view quoted) {
  std::string out;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] != '\\') {
      out += quoted[i];
      continue;
    }
    const std::string_view escape = quoted.substr(++i, 2);
    unsigned byte = 0;
    if (std::from_chars(escape.data(), escape.data() + escape.size(), byte, 16).ptr == escape.data() + 2) {
      out += static_cast<char>(byte);
      ++i;
    } else {
      out += escape[0] == 'n' ? '\n' : escape[0] == 't' ? '\t' : escape[0];
    }
  }
  return out;
}

const std::string& Operation::attribute(const std::string& key) const {
  const auto found = attributes.find(key);
  if (found == attributes.end()) malformed(*this, key, "present");
  return found->second;
}

std::string Operation::literal(const std::string& key) const {
  const std::string& text = attribute(key);
  if (text.starts_with("dense<")) return text.substr(6, text.find('>') - 6);
  return text.substr(0, text.find(" :"));
}

std::int64_t Operation::integer(const std::string& key) const { return parse_integer(*this, key, literal(key)); }

std::vector<std::int64_t> Operation::integers(const std::string& key) const {
  const std::string& text = attribute(key);
  std::string items;
  if (text.starts_with("array<") && text.ends_with('>')) {
    const std::size_t colon = text.find(':');
    if (colon == std::string::npos) return {};
    items = text.substr(colon + 1, text.size() - colon - 2);
  } else if (text.starts_with("dense<[")) {
    items = text.substr(7, text.find(']') - 7);
  } else if (const std::size_t type = text.find("tensor<"); text.starts_with("dense<") && type != std::string::npos) {
    const std::int64_t count = parse_integer(*this, key, text.substr(type + 7, text.find('x', type) - type - 7));
    if (count < 0 || count > 64) malformed(*this, key, "a short list");
    return std::vector<std::int64_t>(count, integer(key));
  } else {
    malformed(*this, key, "a list of integers");
  }
  std::vector<std::int64_t> values;
  for (std::size_t start = 0; start <= items.size();) {
    const std::size_t end = std::min(items.find(',', start), items.size());
    values.push_back(parse_integer(*this, key, items.substr(start, end - start)));
    start = end + 1;
  }
  return values;
}

std::string Operation::string(const std::string& key) const {
  std::string_view text = attribute(key);
  const bool symbol = text.starts_with('@');
  if (symbol) text.remove_prefix(1);
  if (text.starts_with('"')) return unescape(text);
  if (!symbol) malformed(*this, key, "a string");
  return std::string(text);
}

const Operation& Module::function(const std::string& name) const {
  return find_function(*this, "function " + name, [&](const Operation& op) { return op.string("sym_name") == name; });
}

const Operation& Module::entry_function() const {
  return find_function(*this, "public function", [](const Operation& op) {
    return !op.has("sym_visibility") || op.string("sym_visibility") == "public";
  });
}

}  // namespace lark::frontend::mlir
