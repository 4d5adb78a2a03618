// What a terminal shows of a run: progress on stderr, and results on stdout.
#pragma once

#include <vector>

#include "cli/farm.h"
#include "cli/progress.h"

namespace lark {

class Display {
 public:
  // Results are printed as they come, or with `json` all at the end.
  Display(const std::vector<TaskEntry>& tasks, bool json, bool shows_progress = true);

  RunObserver observer();
  void note(const std::string& text) { progress_.note(text); }

  // Once every task has a result: prints the document if JSON is wanted, and the last words.
  void close(const nlohmann::ordered_json& document, const std::string& last_words);

 private:
  void show_result(std::size_t position);

  const std::vector<TaskEntry>& tasks_;
  bool json_;
  Progress progress_;
};

}  // namespace lark
