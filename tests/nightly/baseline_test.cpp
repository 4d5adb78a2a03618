// What counts as worse, and where earlier results come from.
#include <fmt/format.h>

#include "cli/nightly/history.h"
#include "cli/nightly/judgement_text.h"
#include "cli/nightly/stored_results.h"
#include "tests/nightly/nightly_support.h"

namespace lark {
namespace {

using testing::HasSubstr;

// The exit status, and then the changes.
std::string compared(const std::vector<Document>& was, const std::vector<Document>& now,
                     const NameFilter& filter = {}) {
  Baseline baseline;
  for (const Document& result : was) baseline.tasks.emplace_back(abridged_result(result));
  Document document = document_of(now);
  apply_waivers(document, std::vector<Waivers>(now.size()));
  std::string outcome = std::to_string(judge(document, baseline, filter));
  for (const Document& change : document["baseline"]["changes"]) outcome += " " + text_at(change, "change");
  return outcome;
}

std::string proofs_compared(const std::string& was, const std::string& now) {
  return compared({result_named("a", "proved", was)}, {result_named("a", "proved", now)});
}

TEST(BaselineTest, OnlyAWorseVerdictFails) {
  const std::vector<std::array<std::string, 3>> table = {{"proved", "proved", "0"},
                                                         {"proved", "safe", "3 narrowed"},
                                                         {"proved", "unknown", "3 regressed"},
                                                         {"safe", "unsupported", "3 regressed"},
                                                         {"proved", "error", "2 regressed"},
                                                         {"safe", "refuted", "1 regressed"},
                                                         {"unknown", "refuted", "1 regressed"},
                                                         {"unknown", "error", "2 regressed"},
                                                         {"unknown", "unsupported", "0"},
                                                         {"error", "error", "0"},
                                                         {"error", "unknown", "0"},
                                                         {"refuted", "refuted", "0"},
                                                         {"refuted", "proved", "0 fixed"},
                                                         {"refuted", "unknown", "0 narrowed"},
                                                         {"refuted", "safe", "3 narrowed"},
                                                         {"refuted", "error", "2 regressed"},
                                                         {"unknown", "safe", "0 fixed"},
                                                         {"safe", "proved", "0 fixed"}};
  const auto with = [](const std::string& verdict) {
    return verdict == "refuted" ? refuted_by("a", "1") : result_named("a", verdict);
  };
  for (const auto& [was, now, outcome] : table) EXPECT_EQ(compared({with(was)}, {with(now)}), outcome) << was << now;
}

TEST(BaselineTest, AKnownFindingDoesNotHideANewOne) {
  EXPECT_EQ(compared({refuted_by("a", "1")}, {refuted_by("a", "12")}), "1 regressed");
  EXPECT_EQ(compared({refuted_by("a", "12")}, {refuted_by("a", "2")}), "0");
}

TEST(BaselineTest, TasksThatComeAndGo) {
  const Document a = result_named("a", "proved");
  EXPECT_EQ(compared({a}, {a, result_named("b", "unknown")}), "0 new");
  EXPECT_EQ(compared({a}, {a, result_named("b", "error")}), "2 new");
  EXPECT_EQ(compared({a}, {a, refuted_by("b", "1")}), "1 new");
  EXPECT_EQ(compared({a, result_named("b", "safe")}, {a}), "3 unreached");
  EXPECT_EQ(compared({a, result_named("b", "safe")}, {a}, {.only = {"a"}, .skip = {}}), "0");
  EXPECT_EQ(compared({a, result_named("b", "error")}, {a}), "0 unreached");
  EXPECT_EQ(compared({a}, {result_named("renamed", "proved", R"({"path": "a.py"})")}), "0");
}

TEST(BaselineTest, ATaskThatDidNotRunNeverPasses) {
  const Document unfetched = result_named("a", "error", R"({"jobs": []})");
  EXPECT_EQ(compared({unfetched}, {unfetched}), "2 unreached");
  EXPECT_EQ(compared({}, {result_named("a", "unknown", R"({"reason": "cancelled"})")}), "3 unreached");
}

TEST(BaselineTest, ASmallerRangeIsNarrower) {
  const auto at = [](const char* size) { return fmt::format(R"({{"id": "{0}", "sizes": {{"M": "{0}"}}}})", size); };
  const std::string launch = R"({"sizes": {"M": 8}})";
  EXPECT_EQ(proofs_compared(at("1..64"), at("1..32")), "3 narrowed");
  EXPECT_EQ(proofs_compared(at("2..64"), at("2..128/2")), "3 narrowed");
  EXPECT_EQ(proofs_compared(at("1..64"), launch), "3 narrowed");
  EXPECT_EQ(proofs_compared(at("4..64/4"), at("2..128/2")), "0");
  EXPECT_EQ(proofs_compared(launch, at("1..64")), "0");
  EXPECT_EQ(proofs_compared(launch, R"({"id": "other", "sizes": {"M": 9}})"), "3 new unreached");
  EXPECT_EQ(proofs_compared(launch, R"({"sizes": {"M": 1}})"), "3 narrowed");
}

TEST(BaselineTest, AFaultThatASearchFoundIsFixedOnlyByAWholeSearch) {
  const auto searched = [](Document result, const char* outcome) {
    result["searched"] = {{"sizes", {{"T", "1..99"}}}, {"outcome", outcome}};
    return result;
  };
  const auto found_at = [&](int size) {
    Document result = searched(refuted_by("a", "a"), "found");
    result["smallest"] = {{"sizes", {{"T", size}}}, {"method", "z3"}};
    result["launches"][0]["kernel"] = fmt::format("for_{}", size);
    return result;
  };
  const Document proved = result_named("a", "proved");
  EXPECT_EQ(compared({found_at(50)}, {searched(proved, "none-found")}), "0 fixed");
  EXPECT_EQ(compared({found_at(50)}, {searched(proved, "incomplete")}), "3 narrowed");
  EXPECT_EQ(compared({found_at(50)}, {proved}), "3 narrowed");
  EXPECT_EQ(compared({found_at(50)}, {found_at(60)}), "0");
  EXPECT_EQ(compared({found_at(50)}, {found_at(2)}), "1 regressed");
  EXPECT_EQ(compared({found_at(50)}, {refuted_by("a", "a")}), "1 regressed");
}

TEST(BaselineTest, AWeakerClaimIsNarrower) {
  const auto claim = [](const char* text) { return Document{{"claim", text}}.dump(); };
  const std::vector<std::pair<std::string, std::string>> wide_and_narrow = {
      {R"({"trust": "kernel"})", R"({"trust": "kernel+compiler"})"},
      {"{}", R"({"assumptions": ["x is aligned"]})"},
      {R"({"searched": {"sizes": {"T": "1..99"}, "outcome": "none-found"}})",
       R"({"searched": {"sizes": {"T": "1..99"}, "outcome": "incomplete"}})"},
      {claim("for all finite x, y"), claim("for all finite x; y fixed as given")},
      {claim("for all finite x, y"), claim("for all finite x, y (but 2 of 4 cells fixed as given)")},
      {claim("for all finite x"), claim("for all finite x; where requires() holds")},
      {claim("for all finite x"), claim("for all finite 0 <= x")},
      {claim("for all finite x <= 2"), claim("for all finite x <= 1")},
      {claim("for all integers 0 <= i < 8"), claim("for all integers 0 <= i < 4")},
      {claim("for all integers 0 <= i < 8"), claim("for all distinct integers 0 <= i < 8")},
      {claim("for all integers 0 <= i < 8 (each may also be -1)"), claim("for all integers 0 <= i < 8")}};
  for (const auto& [wide, narrow] : wide_and_narrow) {
    EXPECT_EQ(proofs_compared(wide, narrow), "3 narrowed") << narrow;
    EXPECT_EQ(proofs_compared(narrow, wide), "0") << wide;
  }
  EXPECT_EQ(proofs_compared(R"({"assumptions": ["lib was loaded on demand: fine", "a.py:3 is in order"]})",
                            R"({"assumptions": ["lib was loaded on demand, without z: fine", "a.py:9 is in order"]})"),
            "0");
}

TEST(BaselineTest, AKernelThatIsNoLongerLaunchedFails) {
  const std::string two = R"({"launches": [{"kernel": "norm<float>"}, {"kernel": "scale"}]})";
  EXPECT_EQ(proofs_compared(two, R"({"launches": [{"kernel": "scale"}]})"), "3 unreached");
  EXPECT_EQ(proofs_compared(two, R"({"launches": [{"kernel": "scale"}, {"kernel": "norm<float, 2>"}]})"), "0");
}

TEST(BaselineTest, ResultsWithoutIdsPairByNameAndSizes) {
  Document old = refuted_by("a", "1");
  old.merge_patch(Document::parse(R"({"id": null, "path": "elsewhere/a.py", "sizes": {"M": 2}})"));
  old["findings"][0].merge_patch(Document::parse(R"({"id": null, "line": 3, "message": "at k.py:3 1"})"));
  const Document other = result_named("a", "proved", R"({"id": null, "sizes": {"M": 1}})");
  const Document fine = result_named("a", "proved", R"({"id": "fine", "sizes": {"M": 1}})");
  for (const auto& [digits, outcome] : {std::pair{"1", "0"}, std::pair{"2", "1 regressed"}}) {
    Document now = refuted_by("a", digits);
    now["sizes"]["M"] = 2;
    EXPECT_EQ(compared({old, other}, {fine, now}), outcome);
  }
}

TEST(BaselineTest, TheTerminalSaysWhatChanged) {
  Document document = document_of({refuted_by("a", "1"), result_named("b", "unknown")});
  apply_waivers(document, {nullptr, nullptr});
  judge(document, Baseline{"old.json", "", {TaskRecord(result_named("a", "safe")), TaskRecord(document["results"][1])}},
        {});
  EXPECT_EQ(judgement_text(document),
            "compared with old.json:\n  FAILS  regressed  a: a new finding: wrong-value at k.py:49\n"
            "  1 task got worse; 1 still unknown\n");
}

using StoredResultsTest = FolderTest;

TEST_F(StoredResultsTest, ABadFileIsNamedWithTheCause) {
  const auto error = [&](const std::string& text) { return error_of([&] { read_baseline(put("b.json", text)); }); };
  EXPECT_THAT(error(""), HasSubstr("the file is empty"));
  EXPECT_EQ(error("{\n\"schema\": 1,"), "b.json:2: the JSON is cut off");
  EXPECT_THAT(error("\nPROVED  a"), HasSubstr("b.json:2: this is not JSON"));
  EXPECT_THAT(error("[1]"), HasSubstr("not LARK's results"));
  EXPECT_THAT(error(std::string(100000, '[')), HasSubstr("nested too deeply"));
  EXPECT_THAT(error(R"({"schema": 2, "results": []})"), HasSubstr("schema 2 is not known"));
  EXPECT_THAT(error(R"({"schema": 1, "results": [{"name": "a"}]})"), HasSubstr("key 'verdict' not found"));
  EXPECT_THAT(error_of([&] { read_baseline(root); }), HasSubstr("results.json"));
  put("results.json", "\xef\xbb\xbf" + document_of({result_named("a", "safe")}).dump());
  EXPECT_EQ(read_baseline(root).tasks.at(0).verdict, "safe");
}

TEST_F(StoredResultsTest, TheLastRunKeepsWhatThisOneDidNotTry) {
  const History history(root, {put("a.yaml", ""), put("b.yaml", "")}, "h100");
  const auto record = [&](const std::vector<Document>& results, const History::RunFacts& run = {}) {
    history.record(document_of(results), run);
    std::map<std::string, std::string> verdicts;
    const auto last = History(root, {root / "b.yaml", root / "./a.yaml"}, "h100").last();
    for (const TaskRecord& task : last.value().tasks) verdicts[task.name] = task.verdict;
    return Document(verdicts).dump();
  };
  EXPECT_FALSE(history.last());
  record({result_named("a", "proved"), result_named("b", "proved")});
  EXPECT_EQ(record({result_named("a", "safe")}, {.filter = {{"a"}, {}}}), R"({"a":"safe","b":"proved"})");
  EXPECT_EQ(record({result_named("a", "unknown", R"({"reason": "cancelled"})"), result_named("b", "unknown")}),
            R"({"a":"safe","b":"unknown"})");
  EXPECT_EQ(record({result_named("suite", "error", R"({"jobs": []})"), result_named("b", "safe")},
                   {.knows_all_tasks = false}),
            R"({"a":"safe","b":"safe"})");
  EXPECT_EQ(record({result_named("a", "unknown"), result_named("b", "proved")}, {.was_compared = false}),
            R"({"a":"safe","b":"proved"})");
  EXPECT_EQ(record({result_named("b", "error"), result_named("c", "error", R"({"jobs": []})")}), R"({"b":"error"})");
  EXPECT_FALSE(History(root, {root / "a.yaml"}, "h100").last());
}

}  // namespace
}  // namespace lark
