// The store and the cache in Redis. docs/farm.md lists the keys.
#pragma once

#include "coordinator/cache.h"
#include "coordinator/redis.h"
#include "coordinator/store.h"

namespace lark {

class RedisStore final : public Store, public Cache {
 public:
  // Throws RedisError if the server holds another version of the schema.
  explicit RedisStore(Redis redis);

  double now() override;
  void enqueue(pb::Queue queue, const pb::Job& job) override;
  std::optional<HeldJob> claim(pb::Queue queue, const std::string& worker) override;
  std::optional<pb::Job> renew(const pb::Lease& lease) override;
  void remove(const pb::Lease& lease) override;
  std::vector<LeaseAge> leases() override;
  std::optional<pb::TaskState> load_task(const std::string& id) override;
  void save_task(const std::string& id, const pb::TaskState& state) override;
  void drop_task(const std::string& id) override;
  void put_blob(const std::string& task, const std::string& hash, const std::string& data) override;
  std::optional<std::string> get_blob(const std::string& hash) override;
  void publish(const std::string& run, const pb::Event& event) override;
  std::vector<pb::Event> events(const std::string& run, std::uint64_t from) override;
  void note_lean_worker(const std::string& name) override;
  std::uint32_t count_lean_workers(double seen_within_seconds) override;

  std::optional<std::string> get(const std::string& key) override;
  void put(const std::string& key, const std::string& value) override;

 private:
  Redis redis_;
};

}  // namespace lark
