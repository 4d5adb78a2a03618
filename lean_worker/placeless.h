// Names a task's text without its source places, so that a proof outlives a moved line or folder.
//
// The semantics only passes a place on to its messages: `Loc` has no equality. It does the same with the names of
// tensors, some of which end in a file and a line. So two texts that differ only in these state the same theorem.
#pragma once

#include <string>

#include "common/protocol.pb.h"

namespace lark {

// Sets `placeless` and `places`.
void number_places(const std::string& text, pb::Variant& variant);

}  // namespace lark
