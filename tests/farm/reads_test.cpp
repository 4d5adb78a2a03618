// What a Lean worker notices of checkouts and packages.
#include <gmock/gmock.h>

#include "lean_worker/checkout_reads.h"
#include "lean_worker/packages.h"

namespace lark {
namespace {

class CheckoutReadsTest : public testing::Test {
 protected:
  std::vector<UnpackedCheckout> checkout(const std::map<std::string, std::string>& files) {
    const fs::path entry = folder.path() / std::to_string(++count);
    for (const auto& [name, text] : files) {
      fs::create_directories((entry / "files" / name).parent_path());
      write_file(entry / "files" / name, text);
    }
    write_file(entry / "withheld", "");
    return {{"/checkout", entry, entry / "files"}};
  }

  TempFolder folder;
  int count = 0;
};

TEST_F(CheckoutReadsTest, OnlyWhatWasOpenedAndTheNamesCount) {
  const auto first = checkout({{"a/read.py", "1"}, {"other.py", "1"}});
  const ReadWatch watch(first);
  fs::create_symlink(first[0].shown / "a/read.py", folder.path() / "link");
  read_file(folder.path() / "link");
  const pb::Reads reads = watch.reads();
  EXPECT_THAT(reads.files(), testing::ElementsAre(testing::Key("/checkout/a/read.py")));

  EXPECT_TRUE(has_same_reads(checkout({{"a/read.py", "1"}, {"other.py", "edited"}}), reads));
  EXPECT_FALSE(has_same_reads(checkout({{"a/read.py", "2"}, {"other.py", "1"}}), reads));
  EXPECT_FALSE(has_same_reads(checkout({{"a/read.py", "1"}}), reads));
  EXPECT_FALSE(has_same_reads(checkout({{"a/read.py", "1"}, {"other.py", "1"}, {"new.py", ""}}), reads));
  write_file(first[0].entry / "index-1", "damaged");
  EXPECT_TRUE(has_same_reads(first, reads));
}

TEST_F(CheckoutReadsTest, NothingIsKnownOfTwoCheckoutsThatShareTheirFiles) {
  auto twins = checkout({{"a", ""}});
  twins.push_back({"/twin", twins[0].entry, twins[0].shown});
  const ReadWatch watch(twins);
  read_file(twins[0].shown / "a");
  EXPECT_EQ(watch.reads().listing(), "");
}

TEST_F(CheckoutReadsTest, NothingIsKnownIfTheKernelHasLostEvents) {
  const auto files = checkout({{"a", ""}, {"b", ""}});
  const ReadWatch watch(files);
  const int room = std::stoi(read_file("/proc/sys/fs/inotify/max_queued_events"));
  for (int i = 0; i <= room; ++i) read_file(files[0].shown / (i % 2 == 0 ? "a" : "b"));
  EXPECT_EQ(watch.reads().listing(), "");
}

TEST(PackagesTest, AnInstallationOrAnEditChangesTheDigest) {
  const TempFolder prefix;
  const fs::path packages = prefix.path() / "lib/python3.13/site-packages";
  fs::create_directories(packages / "__pycache__");
  fs::create_directories(prefix.path() / "conda-meta");
  std::set<std::string> digests;
  const auto is_new = [&] { return digests.insert(Packages(prefix.path()).digest()).second; };
  const auto put = [&](const fs::path& file, const std::string& text, int hours) {
    write_file(file, text);
    fs::last_write_time(file, fs::file_time_type::clock::now() + std::chrono::hours(hours));
    return is_new();
  };
  EXPECT_TRUE(put(prefix.path() / "conda-meta/numpy-2.0-0.json", "", 0));
  EXPECT_TRUE(put(packages / "helper.py", "1", 1));
  EXPECT_TRUE(put(packages / "helper.py", "2", 2));
  EXPECT_FALSE(put(packages / "__pycache__/helper.pyc", "", 3));
}

}  // namespace
}  // namespace lark
