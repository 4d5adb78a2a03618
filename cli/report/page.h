// The files of page/, which CMakeLists.txt turns into these constants.
#pragma once

namespace lark::reports {

// A format string with the fields that html.cpp fills.
extern const char* const kPageHtml;
extern const char* const kPageStyle;
extern const char* const kPageScript;

}  // namespace lark::reports
