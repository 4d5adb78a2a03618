// Brings what Lean said of one text up to date for another that differs only in its places.
#pragma once

#include <string>

#include "common/protocol.pb.h"

namespace lark {

// Each FILE:LINE in the sentence that is one of the old places becomes the new place of the same number.
std::string with_moved_places(const std::string& sentence, const pb::Places& old_places, const pb::Places& new_places);

}  // namespace lark
