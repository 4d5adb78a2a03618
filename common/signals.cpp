// The stop flag and its signal handler.
#include "common/signals.h"

#include <atomic>
#include <csignal>

namespace lark {
namespace {

std::atomic<int> received{0};

void note_signal(int number) { received = number; }

}  // namespace

void catch_stop_signals() {
  std::signal(SIGINT, note_signal);
  std::signal(SIGTERM, note_signal);
  if (std::signal(SIGHUP, note_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
  std::signal(SIGPIPE, SIG_IGN);
}

bool stop_requested() { return received != 0; }

void die_of_stop_signal() {
  if (const int number = received) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace lark
