// One of a worker's threads. The coordinator knows it by a name of its own, and gives it one job at a time.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "common/channel.h"
#include "common/signals.h"
#include "common/worker.h"

namespace lark {

// What the slots of one process share.
struct Shift {
  const Config& config;
  const JobHandler& handler;
  const std::function<std::string()> toolchain;
  const std::function<std::string()> environment;
  WorkerObserver& observer;
  const std::string first_toolchain = toolchain();
  std::atomic<bool> has_failed = false;
  std::mutex dialogue_turn{};  // so that only one idle slot asks for a dialogue

  bool is_ending() const { return has_failed || stop_requested(); }
  bool must_stop() const { return has_failed || stop_is_due(config.drain); }
};

class WorkerSlot {
 public:
  // `take` says who it is.
  WorkerSlot(Shift& shift, const pb::Take& take);

  // Until the shift ends. Throws if the coordinator will not have this worker.
  void serve();

 private:
  std::optional<pb::Assignment> ask_for_job();
  void pause_for(const std::string& trouble);
  std::string local_trouble() const;
  void do_job(const pb::Assignment& assignment);
  pb::Outcome attempt(const pb::Assignment& assignment, JobContext& context) const;
  void excuse(pb::Outcome& outcome) const;
  void deliver(pb::Request request);
  pb::Reply call(pb::Request request, std::function<bool()> give_up);

  Shift& shift_;
  pb::Take take_;
  std::function<bool()> give_up_;  // of the call in progress
  std::atomic<bool> has_job_ = false;
  Channel channel_;
  Channel heartbeats_;
  std::string trouble_;
};

}  // namespace lark
