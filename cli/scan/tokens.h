// Splits Python and C++ into as much as finding definitions needs. The tokens are views of the text.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cli/scan/definition.h"

namespace lark::scan {

struct Token {
  enum Kind { kName, kString, kDirective, kOther };

  Kind kind;
  std::string_view text;  // of a string, what is between its quotes
  int line;
  int indent = -1;  // for the first token of a logical line of Python

  bool is(char mark) const { return kind == kOther && text.front() == mark; }
  bool is(std::string_view name) const { return kind == kName && text == name; }
};

struct Tokens {
  std::vector<Token> all;
  std::optional<Flaw> flaw;
};

Tokens python_tokens(std::string_view text);
// A directive is one token, without its `#`.
Tokens cpp_tokens(std::string_view text, int first_line = 1);

}  // namespace lark::scan
