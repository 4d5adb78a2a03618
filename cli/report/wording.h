// What all formats of the report say of a run, a result and a finding. Nothing here is escaped yet.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "cli/report/document.h"

namespace lark::reports {

struct FindingKind {
  std::string_view name;
  std::string_view title;
  std::string_view meaning;
  std::string_view advice;
};

extern const std::array<FindingKind, 10> kFindingKinds;

bool has_proof(const Document& result);
// Whether the result counts against the exit status. Without the key `fails`, all that have no proof do.
bool fails(const Document& result);
// The changes since the baseline that fail and have no result, because their tasks are gone.
std::vector<const Document*> failing_losses(const Document& document);

// "2 of 40 tasks need attention".
std::string headline(const Document& document);
// "vllm 0.35.0", or "vllm main at 0123456789ab, with local changes".
std::string library_title(const Document& library);
// "name (M=3, N=300)", for a result or a change.
std::string task_title(const Document& result);

// The finding's waiver, else its result's, else null.
const Document& waiver_of(const Document& result, const Document& finding);
// "task rms_*, kind data-race".
std::string waiver_subject(const Document& waiver);

// The origin and the accesses of a finding, each with `file`, `source`, `line` and `what` happens there.
Document places_of(const Document& finding);

}  // namespace lark::reports
