// A GPU function as the scanners find it in one file's text.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace lark::scan {

struct Span {
  int first = 0;
  int last = 0;

  bool holds(int line) const { return first <= line && line <= last; }
};

struct Definition {
  std::string name;  // with its namespaces, or its enclosing classes and functions
  std::string language;
  int line = 0;
  std::vector<Span> spans;  // its text; for a macro's kernel, also each use of the macro
};

// Where a file stops making sense.
struct Flaw {
  int line = 0;
  std::string reason;
};

struct Definitions {
  std::vector<Definition> kernels;
  std::optional<Flaw> flaw;
};

}  // namespace lark::scan
