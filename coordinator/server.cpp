// The coordinator's loop. Requests for a job or for news wait here until there is some, or for a second.
#include "coordinator/server.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <list>

#include "common/channel.h"
#include "common/clock.h"
#include "common/signals.h"
#include "common/text.h"
#include "coordinator/redis_store.h"
#include "coordinator/scheduler.h"

namespace lark {
namespace {

constexpr double kLongestWaitSeconds = 1;
constexpr double kSecondsBetweenSweeps = 0.25;
constexpr double kRedisPatienceSeconds = 30;

// Whoever reaches the coordinator can run code on the workers, and nothing here authenticates peers.
void require_local(const std::string& address) {
  if (address.starts_with("ipc://") || address.starts_with("tcp://127.0.0.1:")) return;
  throw InputError(fmt::format(
      "cannot listen on '{}': the farm has no authentication, so use tcp://127.0.0.1:PORT or ipc://PATH", address));
}

class Server {
 public:
  Server(const std::string& address, Store& store, Scheduler& scheduler) : store_(store), scheduler_(scheduler) {
    socket_.set(zmq::sockopt::linger, 0);
    socket_.set(zmq::sockopt::router_mandatory, true);
    try {
      socket_.bind(address);
    } catch (const zmq::error_t& error) {
      throw InputError(fmt::format("cannot listen on '{}': {}", address, error.what()));
    }
    spdlog::info("listening on {}", socket_.get(zmq::sockopt::last_endpoint));
  }

  void run() {
    Stopwatch since_sweep;
    while (!stop_requested()) {
      if (wait_for_message(socket_, 100)) receive();
      if (since_sweep.seconds() > kSecondsBetweenSweeps) {
        scheduler_.expire_leases();
        answer_waiting();
        since_sweep = {};
      }
    }
  }

 private:
  struct Call {
    std::string peer;
    pb::Request request;
    Stopwatch age;
  };

  void receive() {
    std::vector<zmq::message_t> frames;  // the peer, then the request
    do {
      if (!socket_.recv(frames.emplace_back(), zmq::recv_flags::dontwait)) return;
    } while (frames.back().more());
    Call call{frames[0].to_string(), {}, {}};
    if (frames.size() != 2 || !call.request.ParseFromString(frames[1].to_string_view())) {
      return spdlog::warn("ignoring a malformed message");
    }

    const pb::Request& request = call.request;
    if (request.version() != pb::VERSION_CURRENT) {
      pb::Reply reply;
      reply.set_error(fmt::format("it speaks protocol {}, not {}", int{pb::VERSION_CURRENT}, request.version()));
      send(call, reply);
    } else if (request.has_take() || request.has_watch()) {
      if (request.has_take()) greet(request.take());
      waiting_.push_back(std::move(call));
      answer_waiting();
    } else {
      send(call, answer(request));
      if (request.has_submit() || request.has_finish()) answer_waiting();
    }
  }

  void greet(const pb::Take& take) {
    waiting_.remove_if(
        [&](const Call& call) { return call.request.has_take() && call.request.take().worker() == take.worker(); });
    scheduler_.greet(take);
  }

  pb::Reply answer(const pb::Request& request) {
    pb::Reply reply;
    if (request.has_submit()) {
      scheduler_.submit(request.submit());
    } else if (request.has_cancel()) {
      scheduler_.cancel(request.cancel());
    } else if (request.has_heartbeat()) {
      reply.set_abandon(!scheduler_.heartbeat(request.heartbeat()));
    } else if (request.has_finish()) {
      scheduler_.finish(request.finish().lease(), request.finish().outcome());
    } else if (request.has_get_blob()) {
      auto data = store_.get_blob(request.get_blob());
      data ? reply.set_blob(std::move(*data)) : reply.set_error("it has no blob " + request.get_blob());
    } else if (request.has_put_blob()) {
      const auto hash = scheduler_.put_blob(request.put_blob());
      hash ? reply.set_hash(*hash) : reply.set_error("the job is no longer wanted");
    } else {
      reply.set_error("it does not know this request");
    }
    return reply;
  }

  // Whether the call was answered.
  bool try_to_answer(const Call& call) {
    pb::Reply reply;
    if (call.request.has_watch()) {
      for (pb::Event& event : store_.events(call.request.watch().run(), call.request.watch().from())) {
        *reply.add_events() = std::move(event);
      }
    } else if (auto assignment = scheduler_.take(call.request.take())) {
      *reply.mutable_assignment() = std::move(*assignment);
    }
    if (reply.events().empty() && !reply.has_assignment() && call.age.seconds() < kLongestWaitSeconds) return false;
    if (!send(call, reply) && reply.has_assignment()) scheduler_.take_back(reply.assignment().lease());
    return true;
  }

  // Workers come first, since handing out a job makes news.
  void answer_waiting() {
    waiting_.remove_if([&](const Call& call) { return call.request.has_take() && try_to_answer(call); });
    waiting_.remove_if([&](const Call& call) { return call.request.has_watch() && try_to_answer(call); });
  }

  // Whether the peer is still there.
  bool send(const Call& call, pb::Reply reply) {
    reply.set_id(call.request.id());
    try {
      return socket_.send(zmq::buffer(call.peer), zmq::send_flags::sndmore | zmq::send_flags::dontwait) &&
             socket_.send(zmq::message_t(reply.SerializeAsString()), zmq::send_flags::dontwait);
    } catch (const zmq::error_t&) {
      return false;
    }
  }

  Store& store_;
  Scheduler& scheduler_;
  zmq::context_t context_;
  zmq::socket_t socket_{context_, zmq::socket_type::router};
  std::list<Call> waiting_;
};

}  // namespace

void run_coordinator(const Config& config) {
  require_local(config.listen);
  RedisStore store(Redis(config.redis, kRedisPatienceSeconds));
  DiskCache disk(config.result_cache, static_cast<std::uint64_t>(config.result_cache_size) << 20);
  LayeredCache cache(store, disk);
  Scheduler scheduler(store, cache, {config.lease, static_cast<std::uint32_t>(config.attempts)});
  Server(config.listen, store, scheduler).run();
}

}  // namespace lark
