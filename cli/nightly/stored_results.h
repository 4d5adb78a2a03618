// Reads the results that an earlier run wrote.
#pragma once

#include "cli/nightly/judge.h"
#include "common/files.h"
#include "common/text.h"

namespace lark {

// The path is the output of --json, a report's results.json, or the report's folder. Both throw InputError.
Document read_results(const fs::path& path);
Baseline read_baseline(const fs::path& path);

// The complaint about a value of the wrong type in those results.
InputError malformed_results(const Document::exception& error, const fs::path& file);

}  // namespace lark
