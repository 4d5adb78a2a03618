// `lark coordinator`: puts the scheduler on a ZeroMQ socket.
#pragma once

#include "common/config.h"

namespace lark {

// Serves until a stop signal comes. Throws if Redis is lost.
void run_coordinator(const Config& config);

}  // namespace lark
