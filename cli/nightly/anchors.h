// Names a line of source by what it says, so that the name outlasts moved lines and a formatter.
#pragma once

#include <string>
#include <string_view>

namespace lark {

enum class Syntax { kPython, kCpp };

// The enclosing function's name, the statement on the line, and how many equal ones precede it in that function.
// Comments, spacing, parentheses, trailing commas and the style of quotes do not count. A line within a long Python
// string is read as C++. Empty if no statement touches the line.
std::string anchor_of(std::string_view source, Syntax syntax, int line);

}  // namespace lark
