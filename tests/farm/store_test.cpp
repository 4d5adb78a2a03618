// The Store interface, on a real Redis and on the fake that the scheduler's tests use.
#include <gmock/gmock.h>

#include <memory>

#include "common/process.h"
#include "common/process_tree.h"
#include "coordinator/redis_store.h"
#include "tests/farm/memory_store.h"

namespace lark {
namespace {

class RedisServer {
 public:
  RedisServer() { spawn({{"redis-server", "--port", "0", "--unixsocket", socket(), "--save", ""}}, {}); }
  ~RedisServer() { kill_descendants(); }
  Redis connect() const { return {"unix://" + socket(), 120}; }

 private:
  std::string socket() const { return folder_.path() / "redis.sock"; }
  TempFolder folder_{"/tmp"};
};

class StoreTest : public testing::TestWithParam<std::string> {
 protected:
  StoreTest() {
    if (GetParam() == "Redis") {
      store = std::make_unique<RedisStore>(server.emplace().connect());
    } else {
      store = std::make_unique<MemoryStore>();
    }
  }

  void enqueue(pb::Queue queue, const std::string& task) {
    pb::Job job;
    job.set_task(task);
    store->enqueue(queue, job);
  }

  std::optional<RedisServer> server;
  std::unique_ptr<Store> store;
};

INSTANTIATE_TEST_SUITE_P(Stores, StoreTest, testing::Values("Redis", "Memory"),
                         [](const auto& info) { return info.param; });

TEST_P(StoreTest, HandsOutEachEntryOnceAndInOrder) {
  enqueue(pb::CHECK_QUEUE, "first");
  enqueue(pb::CHECK_QUEUE, "second");
  EXPECT_FALSE(store->claim(pb::AGENT_QUEUE, "a"));
  EXPECT_EQ(store->claim(pb::CHECK_QUEUE, "a").value().job.task(), "first");
  EXPECT_EQ(store->claim(pb::CHECK_QUEUE, "b").value().job.task(), "second");
  EXPECT_FALSE(store->claim(pb::CHECK_QUEUE, "c"));
  EXPECT_EQ(store->leases().size(), 2U);
}

TEST_P(StoreTest, OnlyTheHolderRenewsALeaseAndOnlyUntilItIsRemoved) {
  enqueue(pb::TRANSLATE_QUEUE, "task");
  const pb::Lease lease = store->claim(pb::TRANSLATE_QUEUE, "a").value().lease;
  pb::Lease stolen = lease;
  stolen.set_worker("b");
  EXPECT_FALSE(store->renew(stolen));
  EXPECT_EQ(store->renew(lease).value().task(), "task");
  EXPECT_EQ(store->leases().at(0).lease.worker(), "a");
  store->remove(lease);
  EXPECT_FALSE(store->renew(lease));
  EXPECT_TRUE(store->leases().empty());
}

TEST_P(StoreTest, ABlobLivesUntilItsLastTaskIsDropped) {
  const std::string binary("a\0\xff", 3);
  store->put_blob("one", "hash", binary);
  store->put_blob("two", "hash", binary);
  store->save_task("one", {});
  EXPECT_TRUE(store->load_task("one"));
  store->drop_task("one");
  EXPECT_FALSE(store->load_task("one"));
  EXPECT_EQ(store->get_blob("hash"), binary);
  store->drop_task("two");
  EXPECT_FALSE(store->get_blob("hash"));
}

TEST_P(StoreTest, EventsAreReadFromAPositionAndByRun) {
  for (const std::uint32_t task : {7, 8, 9}) {
    pb::Event event;
    event.set_task(task);
    store->publish("run", event);
  }
  const auto events = store->events("run", 1);
  ASSERT_EQ(events.size(), 2U);
  EXPECT_EQ(events[0].task(), 8U);
  EXPECT_TRUE(store->events("run", 3).empty());
  EXPECT_TRUE(store->events("other", 0).empty());
}

TEST_P(StoreTest, CountsEachRecentLeanWorkerOnce) {
  for (const char* name : {"a", "b", "a"}) store->note_lean_worker(name);
  EXPECT_EQ(store->count_lean_workers(1e6), 2U);
  EXPECT_EQ(store->count_lean_workers(-1), 0U);
}

TEST(RedisStoreTest, ASecondCoordinatorFindsTheQueueAndTheCache) {
  const RedisServer server;
  {
    RedisStore first(server.connect());
    first.enqueue(pb::AGENT_QUEUE, {});
    first.put("key", "value");
  }
  RedisStore second(server.connect());
  EXPECT_TRUE(second.claim(pb::AGENT_QUEUE, "a"));
  EXPECT_EQ(second.get("key"), "value");
}

TEST(RedisStoreTest, RefusesAnotherSchema) {
  const RedisServer server;
  server.connect().command({"SET", "lark:schema", "99"});
  EXPECT_THAT([&] { RedisStore store(server.connect()); },
              testing::ThrowsMessage<RedisError>(testing::HasSubstr("Redis holds schema 99")));
}

}  // namespace
}  // namespace lark
