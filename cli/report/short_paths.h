// Reasons and assumptions name a library's files by their long paths in the cache, which tell a reader nothing.
#pragma once

#include "cli/report/document.h"

namespace lark::reports {

// The document with those files named from their library's root, as the `source` of a finding is.
Document with_short_paths(Document document);

}  // namespace lark::reports
