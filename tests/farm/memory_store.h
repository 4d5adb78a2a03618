// The store and the cache in memory, with a clock that tests move by hand. store_test.cpp holds it to Redis's
// behaviour.
#pragma once

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "coordinator/cache.h"
#include "coordinator/store.h"

namespace lark {

class MemoryStore final : public Store, public Cache {
 public:
  double now() override { return time; }

  void enqueue(pb::Queue queue, const pb::Job& job) override {
    Entry& entry = entries.emplace_back();
    entry.lease.set_queue(queue);
    entry.lease.set_entry(std::to_string(++last_entry_));
    entry.job = job;
  }

  std::optional<HeldJob> claim(pb::Queue queue, const std::string& worker) override {
    for (Entry& entry : entries) {
      if (entry.lease.queue() != queue || !entry.lease.worker().empty()) continue;
      entry.lease.set_worker(worker);
      entry.renewed = time;
      return HeldJob{entry.lease, entry.job};
    }
    return std::nullopt;
  }

  std::optional<pb::Job> renew(const pb::Lease& lease) override {
    for (Entry& entry : entries) {
      if (entry.lease.entry() != lease.entry() || entry.lease.worker() != lease.worker()) continue;
      entry.renewed = time;
      return entry.job;
    }
    return std::nullopt;
  }

  void remove(const pb::Lease& lease) override {
    entries.remove_if([&](const Entry& entry) { return entry.lease.entry() == lease.entry(); });
  }

  std::vector<LeaseAge> leases() override {
    std::vector<LeaseAge> held;
    for (const Entry& entry : entries) {
      if (!entry.lease.worker().empty()) held.push_back({entry.lease, time - entry.renewed});
    }
    return held;
  }

  std::optional<pb::TaskState> load_task(const std::string& id) override { return find(tasks, id); }
  void save_task(const std::string& id, const pb::TaskState& state) override { tasks[id] = state; }
  void drop_task(const std::string& id) override {
    tasks.erase(id);
    blobs_.erase(id);
  }

  void put_blob(const std::string& task, const std::string& hash, const std::string& data) override {
    blobs_[task][hash] = data;
  }

  std::optional<std::string> get_blob(const std::string& hash) override {
    for (const auto& [task, blobs] : blobs_) {
      if (blobs.contains(hash)) return blobs.at(hash);
    }
    return std::nullopt;
  }

  void publish(const std::string& run, const pb::Event& event) override { events_[run].push_back(event); }
  std::vector<pb::Event> events(const std::string& run, std::uint64_t from) override {
    const std::vector<pb::Event>& all = events_[run];
    return {all.begin() + static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(from, all.size())), all.end()};
  }

  void note_lean_worker(const std::string& name) override { seen_[name] = time; }
  std::uint32_t count_lean_workers(double seen_within_seconds) override {
    return std::ranges::count_if(seen_, [&](const auto& seen) { return time - seen.second < seen_within_seconds; });
  }

  std::optional<std::string> get(const std::string& key) override { return find(cached, key); }
  void put(const std::string& key, const std::string& value) override { cached[key] = value; }

  struct Entry {
    pb::Lease lease;
    pb::Job job;
    double renewed = 0;
  };

  double time = 0;
  std::list<Entry> entries;
  std::map<std::string, pb::TaskState> tasks;
  std::map<std::string, std::string> cached;

 private:
  template <typename Value>
  static std::optional<Value> find(const std::map<std::string, Value>& map, const std::string& key) {
    return map.contains(key) ? std::optional(map.at(key)) : std::nullopt;
  }

  int last_entry_ = 0;
  std::map<std::string, std::map<std::string, std::string>> blobs_;
  std::map<std::string, std::vector<pb::Event>> events_;
  std::map<std::string, double> seen_;
};

}  // namespace lark
