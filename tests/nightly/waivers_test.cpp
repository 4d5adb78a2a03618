// Waivers, and choosing tasks by name.
#include "cli/manifest.h"
#include "cli/suite.h"
#include "cli/tasks.h"
#include "tests/nightly/nightly_support.h"

namespace lark {
namespace {

using testing::HasSubstr;

class WaiversTest : public FolderTest {
 protected:
  // As a client that attaches to the run sees them.
  Waivers read(const std::string& list) const {
    const auto tasks = read_suite(put("suite.yaml", "tasks: [a.py]\nwaivers:\n" + list), nlohmann::json::object());
    return tasks_of(manifest_of(tasks)).at(0).waivers;
  }

  int status(const std::string& list, const std::vector<Document>& results, const std::optional<Baseline>& was = {}) {
    document = document_of(results);
    apply_waivers(document, std::vector(results.size(), read(list)));
    return judge(document, was, {});
  }

  bool is_stale() const { return document["waivers"].at(0)["stale"]; }

  Document document;
};

TEST_F(WaiversTest, AWaivedRefutationKeepsItsVerdictAndPasses) {
  EXPECT_EQ(status("- {finding: 1111111111111111, Reason: known}", {refuted_by("a", "1")}), 0);
  EXPECT_EQ(document["results"][0]["verdict"], "refuted");
  EXPECT_EQ(document["results"][0]["waiver"],
            (Document{{"reason", "known"}, {"file", root / "suite.yaml"}, {"line", 3}}));
  EXPECT_FALSE(is_stale());
}

TEST_F(WaiversTest, AWaiverHidesNothingElse) {
  EXPECT_EQ(status("- {finding: 1111111111111111, reason: r}", {refuted_by("a", "12")}), 1);
  EXPECT_TRUE(document["results"][0]["waiver"].is_null());
  const std::string races = "- {task: 'a*', kind: Data_Race, reason: r}";
  EXPECT_EQ(status(races, {refuted_by("ab", "a")}), 0);
  EXPECT_EQ(status(races, {refuted_by("ab", "a1")}), 1);
  EXPECT_EQ(status(races, {refuted_by("b", "a")}), 1);
  EXPECT_EQ(status(races, {result_named("a", "unknown")}), 3);
  EXPECT_EQ(status("- {task: a, verdict: unknown, reason: r}", {result_named("a", "unknown")}), 0);
  EXPECT_EQ(status("- {task: a, verdict: unknown, reason: r}", {refuted_by("a", "1")}), 1);
  EXPECT_EQ(status("- {task: a, reason: r}", {result_named("a", "error")}), 2);
  EXPECT_EQ(status("- {task: a, reason: r}", {result_named("a", "unknown", R"({"reason": "cancelled"})")}), 3);
}

TEST_F(WaiversTest, AWaiverExcusesWhatGotWorse) {
  const Baseline was{"b", "", {TaskRecord(result_named("a", "proved"))}};
  EXPECT_EQ(status("- {kind: data-race, reason: r}", {refuted_by("a", "a")}, was), 0);
  EXPECT_EQ(document["results"][0]["change"], "regressed");
  EXPECT_EQ(status("- {kind: data-race, reason: r}", {refuted_by("a", "a1")}, was), 1);
  EXPECT_EQ(status("- {verdict: unsupported, reason: r}", {result_named("a", "unsupported")}, was), 0);
}

TEST_F(WaiversTest, AWaiverIsStaleOnceItsTasksShowNoNeedOfIt) {
  const std::string waiver = "- {task: a, kind: data-race, reason: r}";
  EXPECT_EQ(status(waiver, {result_named("a", "proved")}), 0);
  EXPECT_TRUE(is_stale());
  status(waiver, {result_named("b", "proved")});
  EXPECT_TRUE(is_stale());
  status(waiver, {result_named("a", "proved", R"({"searched": {"outcome": "incomplete"}})")});
  EXPECT_FALSE(is_stale());
  status(waiver, {result_named("a", "unknown")});
  EXPECT_FALSE(is_stale());
}

TEST_F(WaiversTest, MistakesGivePlaceAndCause) {
  const auto error = [&](const std::string& list) { return error_of([&] { read(list); }); };
  EXPECT_EQ(error("- {task: a}"), "suite.yaml:3: a waiver needs a `reason`");
  EXPECT_EQ(error("- {task: a, reason: ' '}"), "suite.yaml:3: 'reason' has no value");
  EXPECT_THAT(error("- {reason: r}"), HasSubstr("to say what it covers"));
  EXPECT_THAT(error("- {kind: data-rce, reason: r}"), HasSubstr("did you mean 'data-race'?"));
  EXPECT_THAT(error("- {finding: 12ab, reason: r}"), HasSubstr("16 hexadecimal digits"));
  EXPECT_THAT(error("- {kind: data-race, verdict: error, reason: r}"), HasSubstr("has no `kind`"));
}

TEST_F(WaiversTest, ASuiteInAFolderIsFoundHoweverItWasSaved) {
  put("a.py", "");
  std::string wide = "\xff\xfe";
  for (const char c : std::string("device: a100\r\"Tasks\" : [a.py]\r")) wide += {c, '\0'};
  put("suite.yaml", wide);
  EXPECT_EQ(collect_tasks({root}, nlohmann::json::object()).at(0).device, "a100");
  EXPECT_THAT(error_of([&] { read("- task: a\n\treason: r\n"); }),
              HasSubstr("suite.yaml:4: not valid YAML: this line"));
  EXPECT_EQ(error_of([&] { read("```\n"); }), "suite.yaml:3: not valid YAML: remove this Markdown fence");
}

TEST(NameFilterTest, SkipWinsAndAGlobMustMatch) {
  const NameFilter filter{{"norm/*", "a[1]"}, {"*_wide"}};
  EXPECT_TRUE(filter.selects("norm/deep/rms") && filter.selects("a[1]"));
  EXPECT_FALSE(filter.selects("norm/rms_wide") || filter.selects("rope"));
  const auto error = [](const NameFilter& wrong) { return error_of([&] { wrong.check({"rms_norm", "rope"}); }); };
  EXPECT_EQ(error({{"rms_nrom"}, {}}), "--only: no task's name matches 'rms_nrom'; did you mean 'rms_norm'?");
  EXPECT_EQ(error({{}, {"Norm"}}), "--skip: no task's name matches 'Norm'; did you mean 'rms_norm'?");
  EXPECT_EQ(error({{"rope"}, {"r*"}}), "--skip leaves no task");
}

}  // namespace
}  // namespace lark
