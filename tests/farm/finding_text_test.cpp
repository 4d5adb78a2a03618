// Findings on a terminal.
#include <gmock/gmock.h>

#include "cli/report.h"

namespace lark {
namespace {

// The report on a finding in lib/k.py, a file of a downloaded library.
std::string report_on(std::string finding) {
  const TempFolder root;
  fs::create_directory(root.path() / "lib");
  write_file(root.path() / "lib/k.py", "def k():\n    tl.store(p, x)\n    y = tl.load(p + 1)  # \x1b[2J\n");
  for (std::size_t at = 0; (at = finding.find("FILE", at)) != std::string::npos; at += 4) {
    finding.replace(at, 4, root.path() / "lib/k.py");
  }
  TaskEntry task;
  task.name = "shift";
  task.library.emplace().pypi = "lib";
  task.library_root = root.path();
  pb::Result& result = task.result.emplace();
  result.set_verdict(pb::REFUTED);
  result.set_seconds(1.9);
  result.mutable_description()->set_sizes_json(R"({"N": 300})");
  result.mutable_refutation()->add_findings()->set_json(finding);
  return text_report(task, false);
}

TEST(FindingTextTest, ARaceShowsBothAccessesWithTheirSource) {
  EXPECT_EQ(report_on(R"({"kind": "data-race", "file": "FILE", "line": 3, "message": "a race on out[1]", "witness": {
      "accesses": [{"step": 0, "program": [0, 2, 0], "lane": 32, "action": "writes", "file": "FILE", "line": 2},
                   {"step": 0, "program": [1, 0, 0], "lane": 1, "action": "reads", "file": "FILE", "line": 3}]}})"),
            "REFUTED  shift  (N=300)  1.9 s\n"
            "  data-race: a race on out[1]\n"
            "    lib/k.py:2  program (0, 2), lane 32 writes   tl.store(p, x)\n"
            "    lib/k.py:3  program 1, lane 1 reads          y = tl.load(p + 1)  # ?[2J\n"
            "  finding: a9ae40374f47d794\n");  // waivers store ids, so this must never change
}

TEST(FindingTextTest, ThreadsOfOneBlockLeaveItToTheMessage) {
  EXPECT_THAT(report_on(R"({"kind": "data-race", "file": "FILE", "line": 3, "message": "in block 4", "witness": {
      "accesses": [{"program": [4, 0, 0], "lane": 32, "thread": [0, 1, 0], "action": "writes", "file": "FILE", "line": 2},
                   {"program": [4, 0, 0], "lane": 1, "thread": [1, 0, 0], "action": "reads", "file": "FILE", "line": 3}]}})"),
              testing::HasSubstr("    lib/k.py:2  thread (0, 1) writes   tl.store(p, x)\n"
                                 "    lib/k.py:3  thread (1, 0) reads    y = "));
}

TEST(FindingTextTest, ThreadsOfTwoBlocksNameThem) {
  EXPECT_THAT(report_on(R"({"kind": "data-race", "file": "FILE", "line": 3, "message": "a race", "witness": {
      "accesses": [{"program": [0, 0, 0], "lane": 5, "thread": [5, 0, 0], "action": "writes", "file": "FILE", "line": 2},
                   {"program": [0, 0, 1], "lane": 5, "thread": [5, 0, 0], "action": "reads", "file": "FILE", "line": 3}]}})"),
              testing::HasSubstr("    lib/k.py:2  block (0, 0, 0), thread 5 writes   tl.store(p, x)\n"
                                 "    lib/k.py:3  block (0, 0, 1), thread 5 reads    y = "));
}

TEST(FindingTextTest, AWrongValueShowsBothFormulasAndTheInputs) {
  EXPECT_EQ(report_on(R"({"kind": "wrong-value", "file": "FILE", "line": 2, "message": "out[7] differs", "witness": {
      "output": 0, "index": [1, 3], "got": "1.5", "want": "1", "got_formula": "3 * x[7]", "want_formula": "2 * x[7]",
      "inputs": [{"buffer": "x", "fill": 0, "values": [[7, 0.5], [8, "-inf"]]},
                 {"buffer": "w", "fill": 1, "values": []}, {"buffer": "b", "fill": 1, "values": []}]}})"),
            "REFUTED  shift  (N=300)  1.9 s\n"
            "  wrong-value: out[7] differs\n"
            "    lib/k.py:2  tl.store(p, x)\n"
            "  kernel:    3 * x[7]\n"
            "  reference: 2 * x[7]\n"
            "  input x: all 0, but [7] = 0.5, [8] = -inf\n"
            "  input w, b: all 1\n"
            "  finding: 27ad42f186bcbe0c\n");
}

}  // namespace
}  // namespace lark
