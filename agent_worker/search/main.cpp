// lark-search runs the witness search alone, for the tests. It prints JSON.
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "agent_worker/search/search.h"

namespace {

using namespace lark::search;
using nlohmann::json;

constexpr const char* kUsage =
    "usage: lark-search candidates MILLISECONDS TASK\n"
    "       lark-search samples LOW HIGH STEP\n"
    "       lark-search smallest LOW HIGH STEP MILLISECONDS TASK...   with a task for each sample size\n";

std::string read(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot open " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

json run(const std::vector<std::string>& arguments) {
  const auto number = [&](std::size_t i) { return std::stoll(arguments.at(i)); };
  if (arguments.at(0) == "candidates") {
    const Candidates found = find_candidates(read(arguments.at(2)), std::chrono::milliseconds(number(1)));
    json candidates = json::array();
    for (const Candidate& c : found.candidates)
      candidates.push_back({{"text", c.text}, {"what", c.what}, {"whole", c.whole}});
    return {{"candidates", candidates}, {"searched", found.searched}};
  }
  const SizeRange range{number(1), number(2), number(3)};
  if (range.step < 1 || range.high < range.low) throw std::runtime_error("the range is empty");
  if (arguments[0] == "samples") return sample_sizes(range);
  if (arguments[0] != "smallest") throw std::invalid_argument(arguments[0]);
  std::map<std::int64_t, std::string> tasks;
  for (std::int64_t size : sample_sizes(range)) tasks.emplace(size, read(arguments.at(5 + tasks.size())));
  const SizeAnswer answer = smallest_failing_size(tasks, range, std::chrono::milliseconds(number(4)));
  return {{"size", answer.size ? json(*answer.size) : json()},
          {"complete", answer.complete},
          {"searched", answer.searched}};
}

}  // namespace

int main(int argc, char** argv) {
  try {
    std::cout << run({argv + 1, argv + argc}) << '\n';
    return 0;
  } catch (const std::logic_error&) {
    std::cerr << kUsage;
  } catch (const std::runtime_error& error) {
    std::cerr << error.what() << '\n';
  }
  return 2;
}
