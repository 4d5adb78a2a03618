// Ids of tasks and findings.
#include "cli/identities.h"

#include "cli/nightly/anchors.h"
#include "tests/nightly/nightly_support.h"

namespace lark {
namespace {

// Of the line that says "here".
std::string anchor(const std::string& source, Syntax syntax = Syntax::kPython) {
  const std::string before = source.substr(0, source.find("here"));
  return anchor_of(source, syntax, static_cast<int>(std::ranges::count(before, '\n')) + 1);
}

TEST(AnchorsTest, PythonMayMoveAndBeFormatted) {
  const std::string plain = anchor("def k(p):\n  x = tl.load(p+1, cache='ca')  # here\n");
  EXPECT_EQ(plain, "k x=tl.loadp+1,cache='ca' 0;");
  EXPECT_EQ(plain,
            anchor("'''It's (\n'''\r\ndef other():\n    x = tl.load(p + 1, cache='ca')\n\n@jit\ndef k(\n    p,\n):\n"
                   "    y = 1\n    x = (\n        tl.load(\n  p + 1,  # here (\n cache=\"ca\",\n        )\n    )\n"));
  EXPECT_NE(plain, anchor("def k(p):\n  x = tl.load(p+2, cache='ca')  # here\n"));
  EXPECT_NE(plain, anchor("def j(p):\n  x = tl.load(p+1, cache='ca')  # here\n"));
  EXPECT_NE(plain, anchor("def k(p):\n  x = tl.load(p+1, cache='ca')\n  x = tl.load(p+1, cache='ca')  # here\n"));
}

TEST(AnchorsTest, CppMayMoveAndBeFormatted) {
  const std::string plain = anchor("void k(int* p) {\n for (;;) { p[1'000] = 1; } // here\n}", Syntax::kCpp);
  EXPECT_EQ(plain, "k p[1'000]=1 0;");
  const std::string formatted =
      "#define A { \\\n (\n/* ' { */ namespace n {\nvoid j() { p[1'000] = 1; }\n"
      "__global__ void __launch_bounds__(32)\nk(int* p)\n{\n for (;;)\n {\n#pragma unroll\n p[1'000] =\n 1; // "
      "here\n}}}";
  EXPECT_EQ(plain, anchor(formatted, Syntax::kCpp));
  EXPECT_EQ(plain, anchor("x = 1\nSOURCE = r'''\n" + formatted + "'''\n"));
}

using IdentitiesTest = FolderTest;

TEST_F(IdentitiesTest, AFindingKeepsItsIdInAnotherFolderAtAnotherLine) {
  TaskEntry task;
  task.name = "a";
  const auto id = [&](const fs::path& file, int line, const std::string& kind, const std::string& buffer) {
    return id_of(task, {{"kind", kind}, {"file", file}, {"line", line}, {"witness", {{"buffer", buffer}}}});
  };
  const fs::path old = put("v1/k.py", "def k():\n  load(a)\n  load(b)\n");
  const std::string first = id(old, 2, "out-of-bounds", "tensor made at k.py:8");
  task.sizes["M"] = 2;
  EXPECT_EQ(first, id(put("v2/ops/k.py", "\n\ndef k():\n  load( a )\n"), 4, "out-of-bounds", "tensor made at k.py:10"));
  EXPECT_NE(first, id(old, 3, "out-of-bounds", "tensor made at k.py:8"));
  EXPECT_NE(first, id(old, 2, "data-race", "tensor made at k.py:8"));
  EXPECT_NE(first, id(old, 2, "out-of-bounds", "x"));
  task.name = "b";
  EXPECT_NE(first, id(old, 2, "out-of-bounds", "tensor made at k.py:8"));
}

TEST_F(IdentitiesTest, TasksDifferInTheirIdsAndKeepThemElsewhere) {
  const auto ids_below = [](const fs::path& top, const std::string& version) {
    std::vector<TaskEntry> tasks(5);
    for (TaskEntry& task : tasks) {
      task.path = top / "one/faulty.py";
      task.library.emplace().version = version;
    }
    tasks[1].path = top / "two/faulty.py";
    tasks[2].sizes["M"] = 1;
    tasks[3].env["A"] = "1";
    assign_ids(tasks);
    std::set<std::string> ids;
    for (const TaskEntry& task : tasks) ids.insert(task.id);
    return ids;
  };
  EXPECT_EQ(ids_below("/here", "1").size(), 5U);
  EXPECT_EQ(ids_below("/here", "1"), ids_below("/there", "2"));
}

}  // namespace
}  // namespace lark
