// All of the farm's state, behind an interface narrow enough to keep in memory for tests.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/protocol.pb.h"

namespace lark {

// A queue entry that a worker has taken.
struct HeldJob {
  pb::Lease lease;
  pb::Job job;
};

struct LeaseAge {
  pb::Lease lease;
  double idle_seconds;
};

class Store {
 public:
  virtual ~Store() = default;

  // Seconds, on the clock that ages leases.
  virtual double now() = 0;

  virtual void enqueue(pb::Queue queue, const pb::Job& job) = 0;
  // Hands the oldest untaken entry to the worker.
  virtual std::optional<HeldJob> claim(pb::Queue queue, const std::string& worker) = 0;
  // Resets the lease's idle time and gives its job, or nothing if that worker does not hold that entry.
  virtual std::optional<pb::Job> renew(const pb::Lease& lease) = 0;
  virtual void remove(const pb::Lease& lease) = 0;
  virtual std::vector<LeaseAge> leases() = 0;

  virtual std::optional<pb::TaskState> load_task(const std::string& id) = 0;
  virtual void save_task(const std::string& id, const pb::TaskState& state) = 0;
  // Also drops the blobs that no other task has put.
  virtual void drop_task(const std::string& id) = 0;

  virtual void put_blob(const std::string& task, const std::string& hash, const std::string& data) = 0;
  virtual std::optional<std::string> get_blob(const std::string& hash) = 0;

  virtual void publish(const std::string& run, const pb::Event& event) = 0;
  // Some of the run's events, in order, from the given one on.
  virtual std::vector<pb::Event> events(const std::string& run, std::uint64_t from) = 0;

  virtual void note_lean_worker(const std::string& name) = 0;
  virtual std::uint32_t count_lean_workers(double seen_within_seconds) = 0;
};

}  // namespace lark
