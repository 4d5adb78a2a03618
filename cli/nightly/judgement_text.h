// What a terminal says of waivers and of the comparison with a baseline.
#pragma once

#include <string>

#include "cli/nightly/records.h"

namespace lark {

// Of a document that has been judged. Empty if it has neither waivers nor a baseline.
std::string judgement_text(const Document& document);

}  // namespace lark
