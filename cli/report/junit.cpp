// JUnit XML: a suite for each library, and a case for each result. Only a proof passes. What counts against the exit
// status is a failure or an error, and the rest is skipped.
#include <fmt/ranges.h>

#include <map>

#include "cli/report/escape.h"
#include "cli/report/formats.h"
#include "cli/report/witness_text.h"
#include "cli/report/wording.h"
#include "common/text.h"

namespace lark::reports {
namespace {

constexpr std::size_t kLongestJunitMessage = 500;
constexpr std::size_t kLongestJunitDetails = 20000;

struct TestCase {
  std::string name;
  std::string file;
  double seconds = 0;
  std::string outcome;  // the element's name, or empty for a pass
  std::string type;
  std::string message;
  std::vector<std::string> details;
};

struct Tally {
  std::size_t tests = 0;
  std::map<std::string, std::size_t> outcomes;
  double seconds = 0;

  void add(const TestCase& test) {
    ++tests;
    ++outcomes[test.outcome];
    seconds += test.seconds;
  }

  std::string attributes() {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")", tests, outcomes["failure"],
                       outcomes["error"], outcomes["skipped"], seconds);
  }
};

void add_details(std::vector<std::string>& lines, const Document& result, const Document& finding) {
  lines.push_back(located(place_of(finding), 0, text(finding, "kind") + ": " + text(finding, "message")));
  for (const Document& place : places_of(finding))
    lines.push_back("  " + located(place_of(place), 0, text(place, "what")));
  if (field(finding, "witness").is_object()) {
    for (const std::string& line : describe_values(field(finding, "witness"))) lines.push_back("  " + line);
  }
  if (!text(finding, "id").empty()) lines.push_back("  finding: " + text(finding, "id"));
  const Document& waiver = waiver_of(result, finding);
  if (waiver.is_object()) lines.push_back("  waived: " + text(waiver, "reason"));
}

// Why a result with no proof does not fail.
std::string excuse_of(const Document& result) {
  const Document& findings = list(result, "findings");
  const Document& waiver = findings.empty() ? field(result, "waiver") : waiver_of(result, findings[0]);
  return waiver.is_object() ? "waived: " + text(waiver, "reason") : "no regression since the baseline";
}

std::string change_text(const Document& change) { return text(change, "change") + ": " + text(change, "why"); }

TestCase case_of(const Document& result, const Document* change) {
  const std::string verdict = text(result, "verdict");
  TestCase test{task_title(result), text(result, "path"), number(result, "seconds"), "", verdict, verdict, {}};
  if (const Document& findings = list(result, "findings"); !findings.empty()) {
    test.type = text(findings[0], "kind");
    test.message += fmt::format(": {}: {}", test.type, text(findings[0], "message"));
    for (const Document& finding : findings) add_details(test.details, result, finding);
  } else if (!has_proof(result)) {
    test.message += ": " + text(result, "reason");
    test.details.push_back(text(result, "reason"));
  } else {
    test.details.push_back(verdict + ": " + text(result, "claim"));
    if (change != nullptr) test.message += ", but " + change_text(*change);
  }
  if (change != nullptr) test.details.push_back(change_text(*change));
  for (const auto& [key, label] : {std::pair{"assumptions", "assumes: "}, std::pair{"warnings", "warning: "}}) {
    for (const Document& line : list(result, key)) test.details.push_back(label + line.get<std::string>());
  }
  if (fails(result)) {
    test.outcome = verdict == "error" ? "error" : "failure";
  } else if (!has_proof(result)) {
    test.outcome = "skipped";
    test.message = fmt::format("{} ({})", shortened(test.message, kLongestJunitMessage / 2), excuse_of(result));
  }
  return test;
}

std::string case_xml(const std::string& suite, const TestCase& test) {
  std::string xml = fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")", xml_attribute(suite),
                                xml_attribute(test.name), test.seconds);
  if (!test.file.empty()) xml += fmt::format(R"( file="{}")", xml_attribute(test.file));
  const std::string element = test.outcome.empty() ? "system-out" : test.outcome;
  xml += ">\n      <" + element;
  if (!test.outcome.empty())
    xml += fmt::format(R"( message="{}")", xml_attribute(shortened(test.message, kLongestJunitMessage)));
  if (element == "failure" || element == "error") xml += fmt::format(R"( type="{}")", xml_attribute(test.type));
  const std::string details = shortened(fmt::to_string(fmt::join(test.details, "\n")), kLongestJunitDetails);
  return xml + fmt::format(">{}</{}>\n    </testcase>\n", xml_content(details), element);
}

std::map<std::string, std::vector<TestCase>> cases_by_suite(const Document& document) {
  std::map<std::string, const Document*> changes;
  for (const Document& change : list(field(document, "baseline"), "changes")) changes[text(change, "id")] = &change;
  std::map<std::string, std::vector<TestCase>> suites;
  for (const Document& result : list(document, "results")) {
    const std::string library = text(field(result, "library"), "name");
    suites[library.empty() ? "tasks" : library].push_back(case_of(result, changes[text(result, "id")]));
  }
  for (const Document* loss : failing_losses(document)) {
    const std::string why = change_text(*loss);
    suites["baseline"].push_back({task_title(*loss), "", 0, "failure", text(*loss, "change"), why, {why}});
  }
  return suites;
}

}  // namespace

std::string junit_xml(const Document& document) {
  Tally all;
  std::string suites;
  for (auto& [suite, tests] : cases_by_suite(document)) {
    Tally own;
    std::string cases;
    std::map<std::string, int> seen;  // readers merge cases of one name, and a pass could then hide a failure
    for (TestCase& test : tests) {
      if (const int count = ++seen[test.name]; count > 1) test.name += fmt::format(" #{}", count);
      own.add(test);
      all.add(test);
      cases += case_xml(suite, test);
    }
    suites +=
        fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", xml_attribute(suite), own.attributes(), cases);
  }
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"lark\" {}>\n{}</testsuites>\n",
                     all.attributes(), suites);
}

}  // namespace lark::reports
