// The translate job: from a task file to the text that Lean reads.
#pragma once

#include "lean_worker/workspace.h"

namespace lark {

// Runs capture from the given checkout of LARK, then the readers.
pb::Outcome run_translate_job(Workspace& workspace, const fs::path& home);

}  // namespace lark
