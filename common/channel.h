// A client's or worker's connection to the coordinator: one request, then its reply.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <zmq.hpp>

#include "common/protocol.pb.h"

namespace lark {

// No reply came.
struct Unreachable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// For one thread at a time.
class Channel {
 public:
  // `give_up` is polled during every wait. Throws InputError if the address is malformed.
  Channel(std::string address, std::function<bool()> give_up);

  // Throws Unreachable without a reply, and std::runtime_error if the coordinator refuses the request.
  pb::Reply call(pb::Request request, double timeout_seconds);

 private:
  void connect();

  std::string address_;
  std::function<bool()> give_up_;
  zmq::context_t context_;
  zmq::socket_t socket_;
  std::uint64_t last_id_ = 0;
};

// Whether a message arrives within the time. A signal ends the wait early.
bool wait_for_message(zmq::socket_t& socket, int milliseconds);

}  // namespace lark
