// The witness search: Z3 looks through the integers of a task for programs that go wrong. Nothing here is trusted.
// A candidate counts only once lark-refute has replayed it on the semantics.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lark::search {

struct Candidate {
  std::string text;    // One line, as lark-refute reads it.
  std::string what;    // "an out-of-bounds access at kernel.py:12"
  bool whole = false;  // It names no programs, so its replay costs as much as the whole task.
};

struct Candidates {
  std::vector<Candidate> candidates;  // The likeliest first.
  std::string searched;               // One sentence on what was looked for, and on what was left open.
};

// `task` is the text of a task. Throws std::runtime_error if it is not one.
Candidates find_candidates(const std::string& task, std::chrono::milliseconds budget);

// The sizes low, low + step, … up to high.
struct SizeRange {
  std::int64_t low = 0;
  std::int64_t high = 0;
  std::int64_t step = 1;
};

struct SizeAnswer {
  std::optional<std::int64_t> size;  // The smallest size at which the search found a candidate.
  bool complete = false;             // Whether Z3 answered every question about faults and races.
  std::string searched;
};

// The few sizes at which to capture a task for `smallest_failing_size`.
std::vector<std::int64_t> sample_sizes(const SizeRange& range);

// From the task's texts at the sample sizes, fits each number that differs as an expression of the size, and has Z3
// minimise the size. The fit is a guess: capture the task at the answer, and search and replay there.
SizeAnswer smallest_failing_size(const std::map<std::int64_t, std::string>& tasks, const SizeRange& range,
                                 std::chrono::milliseconds budget);

}  // namespace lark::search
