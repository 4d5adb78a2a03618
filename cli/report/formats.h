// The text of each of the report's files.
#pragma once

#include <string>

#include "cli/report/document.h"

namespace lark::reports {

std::string html_page(const Document& document);
std::string sarif_log(const Document& document);
std::string junit_xml(const Document& document);
std::string markdown_summary(const Document& document);

}  // namespace lark::reports
