// The jobs that run Python, from the given checkout of LARK.
#pragma once

#include "common/workspace.h"

namespace lark {

// From a task file to the texts that Lean reads: capture, then the readers.
pb::Outcome run_translate_job(Workspace& workspace, const fs::path& home);

// Writes a Python file for each finding, or an empty text where the finding cannot be shown outside Lean.
pb::Outcome run_reproduce_job(Workspace& workspace, const fs::path& home);

}  // namespace lark
