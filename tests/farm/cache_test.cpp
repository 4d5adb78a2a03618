// The result cache on disk.
#include "coordinator/cache.h"

#include <gmock/gmock.h>

#include <thread>

#include "common/hash.h"

namespace lark {
namespace {

class DiskCacheTest : public testing::Test {
 protected:
  std::vector<fs::path> files() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (entry.is_regular_file()) found.push_back(entry.path());
    }
    return found;
  }

  TempFolder folder;
  DiskCache cache{folder.path(), 2 << 20};  // two small entries in each subfolder
};

TEST_F(DiskCacheTest, AnotherProcessFindsWhatWasPut) {
  cache.put("abc", "value");
  EXPECT_EQ(DiskCache(folder.path(), 1 << 20).get("abc"), "value");
  EXPECT_FALSE(cache.get("abd"));
}

TEST_F(DiskCacheTest, ADamagedOrMisplacedEntryIsAMiss) {
  cache.put("abc", "value");
  const fs::path file = files().at(0);
  const std::string whole = read_file(file);
  write_file(file.parent_path() / "abd", whole);
  EXPECT_FALSE(cache.get("abd"));
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() - 1), whole + "x"}) {
    write_file(file, damaged);
    EXPECT_FALSE(cache.get("abc"));
  }
}

TEST_F(DiskCacheTest, DropsTheLeastRecentlyUsed) {
  cache.put("ab1", "1");
  cache.put("ab2", "2");
  EXPECT_TRUE(cache.get("ab1"));
  cache.put("ab3", "3");
  EXPECT_TRUE(cache.get("ab1"));
  EXPECT_FALSE(cache.get("ab2"));
  EXPECT_TRUE(cache.get("ab3"));
}

TEST_F(DiskCacheTest, StaysWithinItsSize) {
  for (int i = 0; i < 1500; ++i) cache.put(sha256(std::to_string(i)), "value");
  EXPECT_THAT(files().size() * 4096, testing::AllOf(testing::Gt(1U << 20), testing::Le(2U << 20)));
}

TEST_F(DiskCacheTest, ConcurrentWritersNeverShowAPartialEntry) {
  const std::string value(3000, 'x');
  DiskCache(folder.path(), 1 << 30).put("abc", value);
  const auto hammer = [&] {
    DiskCache own(folder.path(), 1 << 30);
    for (int i = 0; i < 200; ++i) {
      own.put("abc", value);
      ASSERT_EQ(own.get("abc"), value);
    }
  };
  const std::jthread other(hammer);
  hammer();
}

TEST_F(DiskCacheTest, AnUnwritableFolderOnlyLosesEntries) {
  write_file(folder.path() / "file", "");
  DiskCache broken(folder.path() / "file", 1 << 20);
  broken.put("abc", "value");
  EXPECT_FALSE(broken.get("abc"));
}

}  // namespace
}  // namespace lark
