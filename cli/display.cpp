// Prints a run.
#include "cli/display.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "cli/report.h"
#include "cli/result_view.h"
#include "common/signals.h"

namespace lark {

Display::Display(const std::vector<TaskEntry>& tasks, bool json, bool shows_progress)
    : tasks_(tasks), json_(json), progress_(tasks.size(), shows_progress) {}

RunObserver Display::observer() {
  const auto tick = [this] {
    progress_.tick();
    return false;
  };
  const auto show_stage = [this](std::size_t position, const std::string& stage) {
    progress_.set_stage(position, title_of(tasks_[position]), printable(stage));
  };
  return {.cancelled = tick,
          .on_stage = show_stage,
          .on_result = [this](std::size_t position) { show_result(position); },
          .on_note = [this](const std::string& text) { note(printable(text)); }};
}

void Display::show_result(std::size_t position) {
  const TaskEntry& task = tasks_[position];
  progress_.finish(position, title_of(task), verdict_name(task.result->verdict()));
  if (json_ || stop_requested()) return;
  progress_.erase();
  const char* no_colour = std::getenv("NO_COLOR");
  const bool colour = is_capable_terminal(STDOUT_FILENO) && (no_colour == nullptr || *no_colour == '\0');
  std::cout << text_report(task, colour) << std::flush;
}

void Display::close(const nlohmann::ordered_json& document, const std::string& last_words) {
  progress_.erase();
  if (stop_requested()) note("interrupted");
  if (json_) std::cout << json_text(document);
  (json_ ? std::cerr : std::cout) << last_words;
  if (!std::cout.flush()) throw std::runtime_error("cannot write the results to stdout");
}

}  // namespace lark
