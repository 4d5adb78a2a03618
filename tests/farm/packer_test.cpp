// Which files travel with a task.
#include "cli/packer.h"

#include <gmock/gmock.h>

#include "cli/variables.h"
#include "common/bundle.h"
#include "common/hash.h"

namespace lark {
namespace {

class PackerTest : public testing::Test {
 protected:
  PackerTest() {
    config.cache_dir = cache.path();
    config.coordinator = "ipc://elsewhere";
    entry.path = root / "project/tasks/task.py";
  }

  void put(const std::string& name, const std::string& text = "") const {
    fs::create_directories((root / name).parent_path());
    write_file(root / name, text);
  }

  std::optional<pb::Problem> pack() {
    task.set_path(entry.path);
    LibraryRoots roots(config, [](const std::string&) {});
    EXPECT_FALSE(roots.locate(entry));
    return Packer(config, roots).pack(entry, task);
  }

  std::vector<std::string> names_in(const std::string& hash, const fs::path& below) {
    const TempFolder out;
    stand_ins.clear();
    for (const fs::path name : unpack_bundle(BundleShelf(cache.path()).get(hash), out.path() / "all")) {
      EXPECT_EQ(read_file(out.path() / "all" / name), "");
      fs::remove(out.path() / "all" / name);
      stand_ins.push_back(below.empty() ? name : name.lexically_relative(below));
    }
    std::vector<std::string> names;
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(out.path() / "all")) {
      if (file.is_regular_file()) names.push_back(file.path().lexically_relative(out.path() / "all" / below));
    }
    return names;
  }

  std::vector<std::string> own_files() {
    EXPECT_FALSE(pack());
    return names_in(task.files().own(), root.relative_path());
  }

  std::string identity() {
    EXPECT_FALSE(pack());
    return sha256(task.files().SerializeAsString());
  }

  TempFolder folder;
  TempFolder cache;
  fs::path root = folder.path();
  Config config = load_config();
  TaskEntry entry;
  pb::Task task;
  std::vector<std::string> stand_ins;  // of the bundle that was last listed
};

TEST_F(PackerTest, WhatATaskNamesTravelsAndNothingElse) {
  put("project/tasks/task.py", R"(
import helper, shared_utils
from package.inner import (
    thing,
)
cuda_kernel("k.cu", "k", flags=["-Iinclude"])
load(Path(__file__).parent / "data" / f"case{n}.npy"), open('my table.json')
)");
  put("project/tasks/k.cu", "#include \"../headers/a.cuh\"\n#include <lib/b.h>\n");
  put("project/tasks/helper.py", "import second\n");
  std::vector<std::string> expected = {"project/tasks/task.py", "project/tasks/k.cu", "project/tasks/helper.py"};
  for (const char* name :
       {"project/tasks/second.py", "project/shared_utils.py", "project/tasks/package/__init__.py",
        "project/tasks/package/inner/thing.py", "project/headers/a.cuh", "project/tasks/include/lib/b.h",
        "project/tasks/data/case1.npy", "project/tasks/my table.json"}) {
    put(expected.emplace_back(name));
  }
  for (const char* name : {"other_task.py", "results.json", "data/model.pt", "other.cu"})
    put(std::string("project/tasks/") + name);
  EXPECT_THAT(own_files(), testing::UnorderedElementsAreArray(expected));
}

TEST_F(PackerTest, NamingASecretDoesNotBringIt) {
  const std::vector<std::string> withheld = {".env",         ".hidden/a.py",     "lark.yaml",
                                             "client.key",   "credentials.json", "secrets.py",
                                             "hf_token.txt", "setup.json",       "../notes.txt"};
  std::string source = "'*.json', '*.txt', 'link.txt', 'link.h'\n";
  for (const std::string& name : withheld) {
    put("project/tasks/" + name, name == "setup.json" ? R"({"API-Key": 1})" : "");
    source += "open('" + name + "')\n";
  }
  put("project/tasks/task.py", source);
  fs::create_symlink("../notes.txt", root / "project/tasks/link.txt");
  fs::create_symlink("lark.yaml", root / "project/tasks/link.h");
  EXPECT_THAT(own_files(), testing::ElementsAre("project/tasks/task.py"));
  EXPECT_EQ(stand_ins.size(), withheld.size());
}

TEST_F(PackerTest, FilesLieAtTheirRealPathsAndLinksExposeNothingHidden) {
  put("project/tasks/task.py", "import impl, far\n'hidden/conf.py', f'{gpu}.yaml'");
  put("project/.git/HEAD");
  put("project/v2/impl.py", "'tile.json'");
  for (const char* name : {"project/v2/tile.json", "outside/far.py", "outside/.aws/conf.py", "project/tasks/h100.yaml"})
    put(name, "1");
  fs::create_symlink("../v2/impl.py", root / "project/tasks/impl.py");
  fs::create_symlink(root / "outside/far.py", root / "project/tasks/far.py");
  fs::create_symlink("../../outside/.aws", root / "project/tasks/hidden");
  EXPECT_THAT(own_files(), testing::UnorderedElementsAre("project/tasks/task.py", "project/v2/impl.py",
                                                         "project/v2/tile.json", "outside/far.py"));
  EXPECT_THAT(stand_ins, testing::UnorderedElementsAre("outside/.aws/conf.py", "project/tasks/h100.yaml"));
  EXPECT_EQ(task.files().links_size(), 3);
  const auto get = [&](const std::string& hash) { return BundleShelf(cache.path()).get(hash); };
  EXPECT_EQ(file_in_bundles(task.files(), root / "project/tasks/impl.py", get), "'tile.json'");
}

TEST_F(PackerTest, ALibraryKeepsItsTokensAndItsLinksAndGetsStandIns) {
  put("project/tasks/task.py");
  for (const char* name :
       {"lib/ops/__init__.py", "lib/ops/per_token.json", "lib/ops/tiles.yaml", "shared/k.cu", ".aws/conf.py"})
    put(name, "1");
  put("lib/key.json", "private_key");
  fs::create_symlink("../shared", root / "lib/csrc");
  fs::create_symlink("../.aws/conf.py", root / "lib/conf.py");
  entry.library = Library();
  entry.library->name = "ops";
  entry.library->checkout = root / "lib";
  EXPECT_THAT(own_files(), testing::UnorderedElementsAre("project/tasks/task.py", "shared/k.cu"));
  EXPECT_THAT(stand_ins, testing::ElementsAre(".aws/conf.py"));
  EXPECT_THAT(names_in(task.files().trees(0).bundle(), ""),
              testing::UnorderedElementsAre("ops/__init__.py", "ops/per_token.json"));
  EXPECT_THAT(stand_ins, testing::UnorderedElementsAre("ops/tiles.yaml", "key.json"));
}

TEST_F(PackerTest, ALibrarysVariablesTravelAndOfTheOthersTheNames) {
  const std::vector<std::string> names = {"MY_OPS_TILE", "MY_OPS_WARPS", "MY_OPS_API_KEY", "OTHER_TILE"};
  for (const std::string& name : names) setenv(name.c_str(), "4", 1);
  task.set_library("my-ops");
  (*task.mutable_env())["MY_OPS_WARPS"] = "8";
  pass_variables(task);
  using Env = std::map<std::string, std::string>;
  EXPECT_EQ(Env(task.env().begin(), task.env().end()), (Env{{"MY_OPS_TILE", "4"}, {"MY_OPS_WARPS", "8"}}));
  EXPECT_THAT(task.files().withheld_variables(), testing::IsSupersetOf({"MY_OPS_API_KEY", "OTHER_TILE"}));
  EXPECT_THAT(task.files().withheld_variables(), testing::Not(testing::Contains("PATH")));
  EXPECT_EQ(parse_env_flags({"OTHER_TILE", "A=b=c", "NOT_SET_HERE"}), (Env{{"OTHER_TILE", "4"}, {"A", "b=c"}}));
  for (const std::string& name : names) unsetenv(name.c_str());
}

TEST_F(PackerTest, InACatchAllFolderOnlyExactNamesCount) {
  entry.path = root / "site-packages/task.py";
  put("site-packages/task.py", "import helper\n'*.py', '*.txt', 'table.txt', 'letters/first.txt'\nimport above");
  for (const char* name : {"helper.py", "other.py", "table.txt", "notes.txt", "letters/first.txt", "../above.py"}) {
    put(std::string("site-packages/") + name);
  }
  EXPECT_THAT(own_files(), testing::UnorderedElementsAre("site-packages/task.py", "site-packages/helper.py",
                                                         "site-packages/table.txt"));
}

TEST_F(PackerTest, TheUserCanAddFilesAndFolders) {
  for (const char* name : {"project/tasks/task.py", "shapes.yaml", "more/a.raw", "more/.env", "more/id_rsa.pem"})
    put(name);
  put("more/lark.yaml", "api_key: 1");
  entry.files = {root / "shapes.yaml", root / "more"};
  EXPECT_THAT(own_files(), testing::UnorderedElementsAre("project/tasks/task.py", "shapes.yaml", "more/a.raw"));
  entry.files = {root / "gone"};
  const pb::Problem problem = pack().value_or(pb::Problem());
  EXPECT_EQ(problem.verdict(), pb::ERROR);
  EXPECT_EQ(problem.file(), root / "gone");
}

TEST_F(PackerTest, ACheckoutGivesItsSourcesAndEveryEditShows) {
  put("project/tasks/task.py", "import ops, helper");
  put("project/tasks/helper.py", "A = 1");
  const std::vector<std::string> sources = {"python/ops/__init__.py", "csrc/k.cu", "CMakeLists.txt",
                                            "include/cuda/tuple"};
  for (const std::string& name : sources) put("lib/" + name, "1");
  for (const char* name : {".git/config", "python/ops/_C.so", "lark.yaml", "venv/pyvenv.cfg", "venv/a.py"})
    put(std::string("lib/") + name);
  put("lib/deploy.json", "password");
  fs::create_directory_symlink("..", root / "lib/csrc/loop");
  entry.library = Library();
  entry.library->name = "ops";
  entry.library->checkout = root / "lib";

  const std::string first = identity();
  ASSERT_EQ(task.files().trees_size(), 1);
  EXPECT_EQ(task.files().trees(0).path(), root / "lib");
  EXPECT_THAT(names_in(task.files().trees(0).bundle(), ""), testing::UnorderedElementsAreArray(sources));
  EXPECT_THAT(task.files().bundles(), testing::ElementsAre(task.files().own(), task.files().trees(0).bundle()));

  put("project/tasks/unrelated.py");
  EXPECT_EQ(identity(), first);
  put("lib/csrc/k.cu", "2");
  const std::string second = identity();
  EXPECT_NE(second, first);
  put("project/tasks/helper.py", "A = 2");
  EXPECT_NE(identity(), second);
}

TEST_F(PackerTest, AReleaseThatStaysInPlaceIsNamedByItsContents) {
  config.coordinator.clear();
  put("project/tasks/task.py");
  const fs::path release = cache.path() / "libraries/format-1/toy-1";
  fs::create_directories(release / "toy");
  write_file(release / "toy/__init__.py", "1");
  entry.library.emplace().checkout = release;
  entry.library->name = "toy";
  const std::string before = identity();
  EXPECT_EQ(task.files().trees(0).bundle(), "");
  EXPECT_EQ(identity(), before);
  write_file(release / "toy/__init__.py", "2");
  EXPECT_NE(identity(), before);
}

}  // namespace
}  // namespace lark
