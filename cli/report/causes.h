// Groups the undecided results of a run by why they are undecided.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/report/document.h"

namespace lark::reports {

struct Cause {
  std::string verdict;
  std::string words;                 // if its results differ in numbers or paths, with N and FILE for those
  std::vector<std::size_t> results;  // positions in the document
};

// The most common first.
std::vector<Cause> causes_of(const Document& document);

}  // namespace lark::reports
