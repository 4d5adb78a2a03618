// Turns capture's record into a translate job's outcome. `lark read-capture` runs this.
#pragma once

#include "common/files.h"

namespace lark {

// Writes a serialised pb::Outcome, in which each variant's texts are there in full, and not yet blobs.
void read_capture_file(const fs::path& capture, const fs::path& outcome, bool require_kernel);

}  // namespace lark
