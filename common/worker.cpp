// The worker loop and its heartbeat.
#include "common/worker.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "common/channel.h"
#include "common/clock.h"
#include "common/hash.h"
#include "common/signals.h"
#include "common/text.h"

namespace lark {
namespace {

constexpr double kReplySeconds = 60;
constexpr std::chrono::milliseconds kBetweenHeartbeats{250};

std::string default_name() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}-{}", host.data(), getpid());
}

// A job in progress. A thread of its own renews the lease, so a busy job does not look like a dead worker.
class LeasedJob final : public JobContext {
 public:
  LeasedJob(Channel& channel, Channel& heartbeats, const pb::Lease& lease)
      : channel_(channel), lease_(lease), thread_([&](const std::stop_token& stop) { beat(heartbeats, stop); }) {}

  std::string get_blob(const std::string& hash) override {
    pb::Request request;
    request.set_get_blob(hash);
    std::string data = std::move(*channel_.call(request, kReplySeconds).mutable_blob());
    if (sha256(data) != hash) throw std::runtime_error("blob " + hash + " is damaged");
    return data;
  }

  std::string put_blob(const std::string& data) override {
    pb::Request request;
    *request.mutable_put_blob()->mutable_lease() = lease_;
    request.mutable_put_blob()->set_data(data);
    return channel_.call(std::move(request), kReplySeconds).hash();
  }

  bool cancelled() override { return abandoned_ || stop_requested(); }

 private:
  void beat(Channel& channel, const std::stop_token& stop) {
    pb::Request request;
    *request.mutable_heartbeat() = lease_;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (!sleeper.wait_for(lock, stop, kBetweenHeartbeats, [&] { return stop.stop_requested(); })) {
      try {
        if (channel.call(request, kReplySeconds).abandon()) abandoned_ = true;
      } catch (const std::exception& error) {
        spdlog::debug("heartbeat: {}", error.what());
      }
    }
  }

  Channel& channel_;
  const pb::Lease& lease_;
  std::atomic<bool> abandoned_ = false;
  std::jthread thread_;
};

pb::Outcome attempt(const JobHandler& handler, const pb::Assignment& assignment, JobContext& context) {
  const Stopwatch watch;
  pb::Outcome outcome;
  try {
    outcome = handler(assignment, context);
  } catch (const std::exception& error) {
    outcome.set_fault(error.what());
  }
  outcome.set_seconds(watch.seconds());
  spdlog::info("{} of {} took {:.2f} s", name_of(assignment.job().kind()), assignment.task().path(), watch.seconds());
  return outcome;
}

}  // namespace

std::string name_of(pb::Job::Kind kind) {
  std::string name = lowercase(pb::Job::Kind_Name(kind));
  std::ranges::replace(name, '_', '-');
  return name;
}

void run_worker(const Config& config, pb::Role role, const JobHandler& handler) {
  if (config.coordinator.empty()) throw InputError("a worker needs --coordinator ADDRESS");
  Channel channel(config.coordinator, stop_requested);
  Channel heartbeats(config.coordinator, stop_requested);
  pb::Request take;
  take.mutable_take()->set_role(role);
  take.mutable_take()->set_worker(config.name.empty() ? default_name() : config.name);
  spdlog::info("working for {} as {}", config.coordinator, take.take().worker());

  while (!stop_requested()) {
    try {
      const pb::Reply reply = channel.call(take, kReplySeconds);
      if (!reply.has_assignment()) continue;
      pb::Request finish;
      *finish.mutable_finish()->mutable_lease() = reply.assignment().lease();
      LeasedJob job(channel, heartbeats, reply.assignment().lease());
      *finish.mutable_finish()->mutable_outcome() = attempt(handler, reply.assignment(), job);
      channel.call(std::move(finish), kReplySeconds);
    } catch (const Unreachable& error) {
      if (!stop_requested()) spdlog::warn("{}; trying again", error.what());
    }
  }
}

}  // namespace lark
