// Libraries from real repositories, and the forms of --library.
#include "cli/libraries.h"

#include "cli/nightly/git.h"
#include "cli/report.h"
#include "cli/suite.h"
#include "common/process.h"
#include "tests/nightly/nightly_support.h"

namespace lark {
namespace {

using testing::HasSubstr;

class GitTest : public FolderTest {
 protected:
  GitTest() {
    fs::create_directories(origin);
    git({"init", "--initial-branch=main"});
    first = commit("one");
  }

  std::string git(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"git", "-c", "user.name=n", "-c", "user.email=n@example.org"});
    const Finished git = run_limited({.arguments = arguments, .folder = origin}, {});
    EXPECT_TRUE(git.succeeded()) << git.explain();
    return trim(git.output);
  }

  std::string commit(const std::string& text) const {
    put("origin/python/lib/__init__.py", text);
    git({"add", "."});
    git({"commit", "--message", text});
    return git({"rev-parse", "HEAD"});
  }

  GitCheckout get(const std::string& ref) const {
    return check_out(root / "cache", "file://" + origin.string(), ref, [] { return false; });
  }

  static std::string text_in(const GitCheckout& tree) { return read_file(tree.folder / "python/lib/__init__.py"); }

  fs::path origin = root / "origin";
  std::string first;
};

TEST_F(GitTest, ABranchMovesInOneFolderUnlessARunStillReadsIt) {
  git({"tag", "--annotate", "--message=m", "v1"});
  const fs::path usual = get("main").folder;
  write_file(usual / "stray.py", "");
  const std::string second = commit("two");
  const GitCheckout held = get("");
  EXPECT_EQ(std::tuple(held.folder, held.commit, text_in(held)), std::tuple(usual, second, "two"));
  EXPECT_FALSE(fs::exists(usual / "stray.py"));
  EXPECT_EQ(get(second).folder, usual);
  for (const std::string& ref : {std::string("v1"), first, first.substr(0, 8)}) {
    const GitCheckout old = get(ref);
    EXPECT_EQ(std::tuple(old.commit, text_in(old), text_in(held)), std::tuple(first, "one", "two"));
  }
  fs::remove_all(origin);
  EXPECT_EQ(get(second).commit, second);
}

TEST_F(GitTest, LinksThatLeaveTheRepositoryAreDropped) {
  fs::create_symlink(put("private.py", ""), origin / "out.py");
  fs::create_symlink("python/lib", origin / "in");
  commit("two");
  const fs::path tree = get("main").folder;
  EXPECT_FALSE(fs::is_symlink(tree / "out.py"));
  EXPECT_TRUE(fs::exists(tree / "in/__init__.py"));
}

TEST_F(GitTest, ErrorsNameTheRefAndTheCause) {
  EXPECT_THAT(error_of([&] { get("mian"); }), testing::EndsWith("origin: the repository has no such branch or tag"));
  EXPECT_THAT(error_of([&] { get("0123456789"); }), HasSubstr("no such branch, tag or commit"));
  EXPECT_THAT(error_of([&] { get("--all"); }), HasSubstr("not the name of a branch"));
  fs::remove_all(origin);
  EXPECT_THAT(error_of([&] { get("main"); }), HasSubstr("does not appear to be a git repository"));
}

TEST_F(GitTest, ResultsRecordTheCommitOfARepositoryAndOfACheckout) {
  Config config;
  config.cache_dir = root / "cache";
  const auto located = [&](const std::string& source) {
    auto tasks = read_suite(put("s.yaml", "libraries: {lib: " + source + "}\ntasks: [a.py]"), nlohmann::json::object());
    EXPECT_FALSE(LibraryRoots(config, [](const std::string&) {}).locate(tasks.at(0)));
    EXPECT_EQ(tasks[0].library_root.filename(), "python");
    const Document json = library_json(tasks[0].library.value());
    return Document{json.value("commit", ""), json.value("dirty", false), json.value("version", "")};
  };
  git({"tag", "v1"});
  EXPECT_EQ(located("{git: origin, ref: main}"), (Document{first, false, ""}));
  EXPECT_EQ(located("{path: origin}"), (Document{first, false, "v1"}));
  put("origin/python/lib/new.py", "");
  EXPECT_EQ(located("{path: origin/python}"), (Document{first, true, "v1"}));
  put("origin/untracked/python/lib/__init__.py", "");
  EXPECT_EQ(located("{path: origin/untracked}"), (Document{"", false, ""}));
}

TEST(CredentialsTest, TheyLeaveEveryUrlInAText) {
  for (const char* url : {"https://me:hush@host/a.git", "https://hush@host/a.git", "https://me:hu/sh@host/a.git",
                          "https://me:hu@sh@host/a.git", "https://host/a.git?token=hush"}) {
    EXPECT_EQ(without_credentials(std::string("at '") + url + "' now"), "at 'https://host/a.git' now");
  }
  EXPECT_EQ(without_credentials("ssh://git:hush@host:22/a https://host:80/a@v1"),
            "ssh://git@host:22/a https://host:80/a@v1");
  EXPECT_EQ(library_json(parse_library("git+https://me:hush@host/a.git@v1")).dump(),
            R"({"name":null,"git":"https://host/a.git","ref":"v1"})");
}

using LibraryFlagTest = FolderTest;

TEST_F(LibraryFlagTest, AReleaseOrARepositoryReplacesTheLibraryThatItNames) {
  const std::string pin(64, 'a');
  const fs::path suite = put("s.yaml", "libraries:\n  one: {pypi: My-Lib, version: 1, sha256: " + pin +
                                           ", flags: -DX, requires: two}\n  two: {path: x}\n"
                                           "tasks: [{path: a.py, library: one}, {path: a.py, library: two}]");
  std::vector<TaskEntry> tasks;
  const auto replaced = [&](const std::string& flag) {
    tasks = read_suite(suite, nlohmann::json::object());
    replace_library(flag, tasks);
    EXPECT_THAT(tasks.at(0).library.value().flags, testing::ElementsAre("-DX"));
    return library_json(*tasks[0].library).dump();
  };
  for (const char* flag : {"my_lib==2", "one==2", "one=My-Lib==2"}) {
    EXPECT_EQ(replaced(flag), R"({"name":"one","pypi":"My-Lib","version":"2"})");
    EXPECT_EQ(tasks[0].library->like_sha256, pin);
  }
  EXPECT_THAT(replaced("one==1"), HasSubstr(pin));
  EXPECT_EQ(replaced("one=git@host:a.git@fix/it"), R"({"name":"one","git":"git@host:a.git","ref":"fix/it"})");
  EXPECT_EQ(replaced("https://host/my-lib.git"), R"({"name":"one","git":"https://host/my-lib.git"})");
  replaced("two==3");
  EXPECT_EQ(tasks[0].required.at(0).version + tasks.at(1).library->version, "33");
  EXPECT_THAT(error_of([&] { replaced("git+https://host/other"); }), HasSubstr("say which it replaces"));
  EXPECT_THAT(error_of([&] { replaced("tow==1"); }), HasSubstr("did you mean 'two'?"));
  EXPECT_THAT(error_of([&] { replaced("one=="); }), HasSubstr("NAME==VERSION"));
}

}  // namespace
}  // namespace lark
