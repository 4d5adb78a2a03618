// Turns SIGINT, SIGTERM and SIGHUP into a flag that loops can poll.
#pragma once

namespace lark {

// Also ignores SIGPIPE, so that a closed peer is an error and not a death.
void catch_stop_signals();

bool stop_requested();

// If a stop signal came, dies of it, as shells expect.
void die_of_stop_signal();

}  // namespace lark
