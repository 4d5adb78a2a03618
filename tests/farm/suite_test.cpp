// Suites, folders, sizes and the --library flag.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cli/excerpts.h"
#include "cli/farm.h"
#include "cli/libraries.h"
#include "cli/sizes.h"
#include "cli/suite.h"
#include "cli/tasks.h"
#include "tests/farm/input_error.h"

namespace lark {
namespace {

using nlohmann::json;
using testing::ElementsAre;

class SuiteTest : public testing::Test {
 protected:
  SuiteTest() { put("a.py", "def kernel(x): ...\n"); }

  fs::path put(const std::string& name, const std::string& text) {
    fs::path file = root / name;
    fs::create_directories(file.parent_path());
    write_file(file, text);
    return file;
  }

  std::vector<TaskEntry> read(const std::string& yaml, const json& sizes = json::object()) {
    return read_suite(put("suite.yaml", yaml), sizes);
  }

  std::string error(const std::string& yaml) {
    return error_of([&] { read(yaml); });
  }

  static std::vector<std::string> shown(const std::vector<TaskEntry>& tasks) {
    std::vector<std::string> lines;
    lines.reserve(tasks.size());
    for (const TaskEntry& task : tasks) lines.push_back(trim(task.name + " " + show_sizes(task.sizes)));
    return lines;
  }

  TempFolder folder;
  fs::path root = fs::canonical(folder.path());
  const std::string two_libraries = "libraries:\n  vllm: {pypi: vllm, version: 1.10, sha256: " + std::string(64, 'A') +
                                    "}\n  sglang: {path: old}\n"
                                    "tasks:\n- {path: a.py, library: vllm}\n- {path: a.py, library: sglang}\n";
};

TEST_F(SuiteTest, AMatrixGivesEveryCombinationAndTheFlagOverridesIt) {
  const std::string yaml = "tasks:\n- {path: a.py, name: n, sizes: {K: 1}, matrix: {M: [2, 3], N: [x, y]}}\n";
  EXPECT_THAT(shown(read(yaml)),
              ElementsAre("n K=1, M=2, N=x", "n K=1, M=2, N=y", "n K=1, M=3, N=x", "n K=1, M=3, N=y"));
  EXPECT_THAT(shown(read(yaml, {{"M", 9}, {"K", 8}})), ElementsAre("n K=8, M=9, N=x", "n K=8, M=9, N=y"));
}

TEST_F(SuiteTest, SearchTakesRangesBesideALaunch) {
  const std::string yaml = "tasks:\n- {path: a.py, sizes: {T: 5}, search: {T: 1..9, D: 64}}\n";
  EXPECT_EQ(read(yaml).at(0).search, json({{"T", "1..9"}, {"D", "64..64"}}));
  EXPECT_TRUE(read(yaml, {{"T", "1..3"}}).at(0).search.empty());
  EXPECT_THAT(error("tasks:\n- {path: a.py, search: {T: big}}\n"), testing::HasSubstr("a range like 1..65536 for T"));
  EXPECT_THAT(error("tasks:\n- {path: a.py, sizes: {N: 1..4}, search: {T: 1..9}}\n"),
              testing::HasSubstr("cannot have `search`"));
}

TEST_F(SuiteTest, ASolutionNamesItsProblemAndMayHaveTuplesAsSizes) {
  put("problem.py", "class Model: ...\n");
  const auto tasks = read(
      "tasks:\n- {path: a.py, reference: problem.py, sizes: {shape: [2, 3]}, matrix: {k: [[1, 1], 3]}}\n"
      "- {path: a.py, reference: absent.py}\n");
  EXPECT_THAT(shown(tasks), ElementsAre("a k=(1, 1), shape=(2, 3)", "a k=3, shape=(2, 3)", "a"));
  EXPECT_EQ(tasks.at(0).reference, root / "problem.py");
  const pb::Problem problem = tasks.at(2).result.value_or(pb::Result()).problem();
  EXPECT_EQ(problem.message(), "no such problem file: absent.py");
  EXPECT_EQ(problem.line(), 3);
}

TEST_F(SuiteTest, WithAReferenceAFolderStandsForItsSolutions) {
  const fs::path problem = put("problem.py", "class Model(nn.Module): ...\n");
  put("first.py", "class ModelNew(nn.Module): ...\n");
  put("deep/second.py", "from first import ModelNew\n");
  const auto tasks = collect_tasks({root}, parse_size_flags({"shape=2,3"}, true), problem);
  EXPECT_THAT(shown(tasks), ElementsAre("deep/second shape=2,3", "first shape=2,3"));
  EXPECT_EQ(tasks.at(1).reference, problem);
  EXPECT_THROW(collect_tasks({root}, json::object(), root / "absent.py"), InputError);
}

TEST_F(SuiteTest, ATaskOverridesTheSuite) {
  const auto tasks =
      read("device: a100\nenv: {A: 1, B: 2}\ntasks:\n- a.py\n- {path: a.py, device: mi300x, env: {B: 3}}");
  EXPECT_EQ(tasks.at(0).path, root / "a.py");
  EXPECT_EQ(tasks[0].device, "a100");
  EXPECT_EQ(tasks.at(1).device, "mi300x");
  EXPECT_EQ(json(tasks[1].env), (json{{"A", "1"}, {"B", "3"}}));
}

TEST_F(SuiteTest, OneSuiteUsesTwoLibraries) {
  const auto tasks = read(two_libraries);
  EXPECT_EQ(tasks.at(0).library.value().version, "1.10");
  EXPECT_EQ(tasks[0].library->sha256, std::string(64, 'a'));
  EXPECT_EQ(tasks.at(1).library.value().checkout, root / "old");
}

TEST_F(SuiteTest, ALibraryHasFlagsSourcesAndOthersThatItRequires) {
  put("new/a/__init__.py", "");
  const std::string libraries = "libraries:\n  a: {path: a, flags: [-DX=1, -Icsrc], sources: csrc, requires: ";
  auto tasks = read(libraries + "[b]}\n  b: {path: b}\ntasks: [{path: a.py, library: a}]");
  replace_library(root / "new", tasks);
  EXPECT_THAT(tasks.at(0).library.value().flags, ElementsAre("-DX=1", "-Icsrc"));
  EXPECT_THAT(tasks[0].library->sources, ElementsAre("csrc"));
  EXPECT_EQ(tasks[0].required.at(0).checkout, root / "b");
  EXPECT_EQ(error(libraries + "aa}"), "suite.yaml:2: unknown library 'aa'; did you mean 'a'?");
  EXPECT_EQ(error(libraries + "a}"), "suite.yaml:2: library 'a' requires itself");
}

TEST_F(SuiteTest, ReadsFilesAsPeopleSaveThem) {
  const auto tasks = read(
      "\xef\xbb\xbf"
      "Format: '1'\r\nTasks:\r\n- &first\r\n  Path: a.py\r\n  sizes: {M: \"4\", N: 4_096, eps: 1e-6, causal: No}\r\n"
      "- {<<: *first, name: again}\r\n");
  EXPECT_EQ(tasks.at(0).sizes.dump(), R"({"M":4,"N":4096,"causal":false,"eps":1e-06})");
  EXPECT_EQ(tasks.at(1).sizes, tasks[0].sizes);
}

TEST_F(SuiteTest, ErrorsGivePlaceAndCause) {
  EXPECT_EQ(error("tasks:\n- path: a.py\n  size: {M: 1}"), "suite.yaml:3: unknown key 'size'; did you mean 'sizes'?");
  EXPECT_EQ(error("tasks:\n- name: a"), "suite.yaml:2: a task needs a `path`");
  EXPECT_EQ(error(""), "suite.yaml:1: the suite lists no `tasks`");
  EXPECT_EQ(error("\ntasks: a.py"), "suite.yaml:2: 'tasks' must be a list");
  EXPECT_EQ(error("tasks: [a.py]\ntasks: [a.py]"), "suite.yaml:2: 'tasks' is given twice");
  EXPECT_EQ(error("tasks: [a.py]\n---\ntasks: [a.py]"), "suite.yaml:3: a second YAML document starts here");
  EXPECT_EQ(error("device: h10\ntasks: [a.py]"), "suite.yaml:1: unknown device 'h10'; did you mean 'h100'?");
  EXPECT_EQ(error(two_libraries + "- {path: a.py, library: vlm}"),
            "suite.yaml:7: unknown library 'vlm'; did you mean 'vllm'?");
  EXPECT_EQ(error("libraries:\n  v: {pypi: v, version: 1}"),
            "suite.yaml:2: library 'v' needs either `path`, or `git`, or all of `pypi`, `version` and `sha256`");
  EXPECT_EQ(error("tasks:\n- {path: a.py, sizes: {M: [1]}}"),
            "suite.yaml:2: size M is a list; put lists of sizes under `matrix`");
  EXPECT_EQ(error("tasks:\n- {path: a.py, matrix: {M: []}}"), "suite.yaml:2: size M has no values");
  EXPECT_THAT(error("tasks:\n- path: a.py\n  sizes:\n    M: 4,096"),
              testing::StartsWith("suite.yaml:4: size M is '4,096'"));
  EXPECT_THAT(error("tasks:\n- a.py\n- {path: a.py]"), testing::StartsWith("suite.yaml:3: not valid YAML"));
}

TEST_F(SuiteTest, FilesOfTheSuiteAndOfATaskAddUp) {
  put("data/x.json", "");
  const auto tasks = read("files: data\ntasks:\n- {path: a.py, files: [a.py]}\n- {path: a.py, files: gone}");
  EXPECT_THAT(tasks.at(0).files, ElementsAre(root / "data", root / "a.py"));
  EXPECT_EQ(tasks.at(1).result.value_or(pb::Result()).problem().message(), "no such file or folder: gone");
}

TEST_F(SuiteTest, ASuiteThatWouldExplodeIsRefusedUnexpanded) {
  const auto matrix = [](int axes) {
    std::string text = "tasks:\n- path: a.py\n  matrix:\n";
    for (int i = 0; i < axes; ++i) text += fmt::format("    S{}: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n", i);
    return text;
  };
  EXPECT_EQ(error(matrix(30)), "suite.yaml:9: this matrix takes the run past 100000 tasks");
  EXPECT_EQ(error("env: {A: " + std::string(2000, 'x') + "}\n" + matrix(5)),
            "suite.yaml:3: written out for each task, the suite's settings pass 128 MiB");
  const fs::path two = put("suite.yaml", "tasks:\n- a.py\n- a.py");
  EXPECT_EQ(error_of([&] { read_suite(two, json::object(), 1); }),
            "suite.yaml:3: this task takes the run past 100000 tasks");
}

TEST_F(SuiteTest, AHugeTaskFileIsAnErrorBeforeAnyFarmStarts) {
  fs::resize_file(root / "a.py", std::uintmax_t{1} << 36);
  auto tasks = collect_tasks({root}, json::object());
  const Config config = load_config();
  Farm(config).verify(tasks);
  EXPECT_EQ(tasks.at(0).result.value_or(pb::Result()).problem().message(),
            "the file is larger than the 16 MiB that a task may be");
}

TEST_F(SuiteTest, ATaskCannotHaveAReportQuoteWhatIsNotSource) {
  TaskEntry task;
  task.result.emplace().add_jobs();
  fs::create_symlink(put("token.txt", "hush"), root / "link.py");
  EXPECT_EQ(excerpt_of(task, root / "a.py", 1), "def kernel(x): ...");
  EXPECT_EQ(excerpt_of(task, root / "token.txt", 1), "");
  EXPECT_EQ(excerpt_of(task, root / "link.py", 1), "");
}

TEST_F(SuiteTest, AMissingTaskFileIsThatTasksErrorAlone) {
  const auto tasks = read("tasks:\n- gone.py\n- a.py");
  EXPECT_EQ(tasks.at(0).result.value().problem().line(), 2);
  EXPECT_FALSE(tasks.at(1).result);
}

TEST_F(SuiteTest, AFolderGivesItsSuitesAndItsOtherTasksButNoHelpers) {
  put("suite.yaml", "tasks: [{path: a.py, sizes: {M: 1}}]");
  put("deep/b.py", "from ops import silu as kernel\r\n");
  put("no_kernel.py", "def inputs(): ...\n");
  put("helper.py", "from kernel import x\ndef kernel_body(): ...\n");
  put("_private.py", "def kernel(): ...\n");
  put(".hidden/c.py", "def kernel(): ...\n");
  put("config.yaml", "jobs: 1");
  put("a.proofs", "format: 1\nproofs: []\ntasks: [a.py]\n");
  EXPECT_THAT(shown(collect_tasks({root}, json::object())), ElementsAre("a M=1", "deep/b", "no_kernel"));
}

TEST_F(SuiteTest, TheLibraryFlagReplacesTheLibraryWhosePackageItHolds) {
  put("checkout/python/sglang/__init__.py", "");
  put("other/file", "");
  auto tasks = read(two_libraries);
  replace_library(root / "checkout", tasks);
  EXPECT_EQ(tasks.at(0).library->pypi, "vllm");
  EXPECT_EQ(root_in_checkout(*tasks.at(1).library), root / "checkout/python");

  EXPECT_THAT(error_of([&] { replace_library(root / "other", tasks); }), testing::HasSubstr("holds none of"));
  EXPECT_THAT(error_of([&] { replace_library(root / "gone", tasks); }), testing::HasSubstr("is not a folder"));
  replace_library("vllm=" + (root / "other").string(), tasks);
  EXPECT_EQ(root_in_checkout(*tasks[0].library), root / "other");
}

TEST(SizesTest, FlagsAreTypedAndRangesAreRecognised) {
  EXPECT_EQ(parse_size_flags({"M=-4", "scale=0.5", "dtype=float16", "causal=True"}).dump(),
            R"({"M":-4,"causal":true,"dtype":"float16","scale":0.5})");
  const auto ranges = find_ranges(parse_size_flags({"M=4", "N=8..8195/8"}));
  ASSERT_EQ(ranges.size(), 1U);
  EXPECT_EQ(std::tuple(ranges[0].name(), ranges[0].low(), ranges[0].high(), ranges[0].step()),
            std::tuple("N", 8, 8192, 8));
  for (const char* flag : {"M", "=4", "M=", "M=8..", "M=9..1", "M=1,N=2", "M=99999999999999999999"}) {
    EXPECT_THROW(parse_size_flags({flag}), InputError) << flag;
  }
}

}  // namespace
}  // namespace lark
