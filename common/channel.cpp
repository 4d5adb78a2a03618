// Requests and replies over a ZeroMQ DEALER socket.
#include "common/channel.h"

#include <fmt/format.h>

#include <utility>

#include "common/clock.h"
#include "common/text.h"

namespace lark {

Channel::Channel(std::string address, std::function<bool()> give_up)
    : address_(std::move(address)), give_up_(std::move(give_up)) {
  connect();
}

void Channel::connect() {
  socket_ = zmq::socket_t(context_, zmq::socket_type::dealer);
  socket_.set(zmq::sockopt::linger, 0);
  socket_.set(zmq::sockopt::reconnect_ivl, 10);
  socket_.set(zmq::sockopt::reconnect_ivl_max, 250);
  try {
    socket_.connect(address_);
  } catch (const zmq::error_t&) {
    throw InputError(fmt::format("'{}' is not an address like tcp://HOST:PORT or ipc://PATH", address_));
  }
}

pb::Reply Channel::call(pb::Request request, double timeout_seconds) {
  request.set_version(pb::VERSION_CURRENT);
  request.set_id(++last_id_);
  const bool sent = socket_.send(zmq::message_t(request.SerializeAsString()), zmq::send_flags::dontwait).has_value();
  for (const Stopwatch watch; sent;) {
    zmq::message_t message;
    pb::Reply reply;
    if (wait_for_message(socket_, 50) && socket_.recv(message, zmq::recv_flags::dontwait) &&
        reply.ParseFromString(message.to_string_view()) && reply.id() == last_id_) {
      if (!reply.error().empty()) throw std::runtime_error("the coordinator refused: " + reply.error());
      return reply;
    }
    if (give_up_() || watch.seconds() > timeout_seconds) break;
  }
  connect();  // drops the request, if it is still unsent
  throw Unreachable(fmt::format("the coordinator at {} did not answer", address_));
}

bool wait_for_message(zmq::socket_t& socket, int milliseconds) {
  zmq_pollitem_t item{socket.handle(), 0, ZMQ_POLLIN, 0};
  return zmq_poll(&item, 1, milliseconds) > 0;
}

}  // namespace lark
