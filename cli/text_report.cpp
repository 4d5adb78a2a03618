// Results for a terminal.
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "cli/report.h"
#include "cli/result_view.h"
#include "common/text.h"

namespace lark {
namespace {

constexpr std::size_t kLongestExcerpt = 120;

std::string source_line(const std::string& file, int number) {
  if (std::error_code unreadable; number <= 0 || !fs::is_regular_file(file, unreadable)) return "";
  std::ifstream in(file);
  std::string line;
  for (int i = 0; i < number; ++i) {
    if (!std::getline(in, line)) return "";
  }
  line = trim(line);
  return line.size() > kLongestExcerpt ? line.substr(0, kLongestExcerpt) + "..." : line;
}

void add_line(std::string& report, const std::string& text) {
  report += "  ";
  for (const char c : printable(text)) report += c == '\n' ? std::string("\n    ") : std::string(1, c);
  report += '\n';
}

void add_problem(std::string& report, const pb::Problem& problem) {
  add_line(report, cause_of(problem));
  if (problem.file().empty()) return;
  const std::string place = shown_path(problem.file()) + (problem.line() > 0 ? fmt::format(":{}", problem.line()) : "");
  add_line(report, "  " + trim(place + "  " + source_line(problem.file(), problem.line())));
}

void add_proof(std::string& report, const pb::Result& result) {
  if (!result.description().claim().empty()) add_line(report, result.description().claim());
  if (result.verdict() == pb::SAFE) add_line(report, "safety only: the task has no reference");
  std::vector<std::string> kernels;
  for (const pb::Launch& launch : result.description().launches()) {
    if (std::ranges::count(kernels, launch.kernel()) == 0) kernels.push_back(launch.kernel());
  }
  std::vector<std::string> facts = {kernels.empty() ? "no kernel" : fmt::to_string(fmt::join(kernels, ", "))};
  if (result.variants_size() > 1) facts.push_back(count_of(result.variants_size(), "autotune config"));
  facts.push_back(count_of(count_segments(result), "segment"));
  facts.push_back("trust: " + result.variants(0).acceptance().trust());
  add_line(report, fmt::to_string(fmt::join(facts, "; ")));
  for (const std::string& assumption : assumptions_of(result)) add_line(report, "assumes: " + assumption);
}

const char* colour_of(const pb::Result& result) {
  if (is_accepted(result)) return "\x1b[1;32m";
  return result.verdict() == pb::REFUTED || result.verdict() == pb::ERROR ? "\x1b[1;31m" : "\x1b[1;33m";
}

}  // namespace

std::string text_report(const TaskEntry& task, bool colour) {
  const pb::Result& result = *task.result;
  std::string verdict = pb::Verdict_Name(result.verdict());
  if (colour) verdict = colour_of(result) + verdict + "\x1b[0m";
  std::string report =
      fmt::format("{}  {}  {:.1f} s{}\n", verdict, title_of(task), result.seconds(), result.cached() ? "  cached" : "");
  is_accepted(result) ? add_proof(report, result) : add_problem(report, result.problem());
  for (const std::string& warning : result.description().warnings()) add_line(report, "warning: " + warning);
  return report;
}

std::string summary(const std::vector<TaskEntry>& tasks, double seconds) {
  std::vector<std::string> counts;
  for (const pb::Verdict verdict : {pb::PROVED, pb::SAFE, pb::REFUTED, pb::UNKNOWN, pb::UNSUPPORTED, pb::ERROR}) {
    const auto count = std::ranges::count(tasks, verdict, [](const TaskEntry& task) { return task.result->verdict(); });
    if (count > 0) counts.push_back(fmt::format("{} {}", count, verdict_name(verdict)));
  }
  return fmt::format("{} in {:.1f} s: {}\n", count_of(tasks.size(), "task"), seconds, fmt::join(counts, ", "));
}

}  // namespace lark
