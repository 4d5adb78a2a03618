// Connects to Redis, and turns hiredis's replies into values.
#include "coordinator/redis.h"

#include <fmt/format.h>
#include <hiredis/hiredis.h>

#include <thread>

#include "common/clock.h"
#include "common/signals.h"
#include "common/text.h"

namespace lark {
namespace {

redisContext* connect_to(const std::string& address) {
  constexpr timeval kTimeout{5, 0};
  constexpr std::string_view kUnix = "unix://";
  constexpr std::string_view kTcp = "tcp://";
  if (address.starts_with(kUnix)) return redisConnectUnixWithTimeout(address.substr(kUnix.size()).c_str(), kTimeout);
  const std::size_t colon = address.rfind(':');
  const auto port = parse_integer(address.substr(colon + 1));
  if (!address.starts_with(kTcp) || !port || *port < 1 || *port > 65535) {
    throw InputError(fmt::format("'{}' is not a Redis address like tcp://HOST:PORT or unix://PATH", address));
  }
  const std::string host = address.substr(kTcp.size(), colon - kTcp.size());
  return redisConnectWithTimeout(host.c_str(), static_cast<int>(*port), kTimeout);
}

RedisValue value_of(const redisReply& reply) {
  RedisValue value;
  value.integer = reply.integer;
  if (reply.str != nullptr) value.text.emplace(reply.str, reply.len);
  for (std::size_t i = 0; i < reply.elements; ++i) value.items.push_back(value_of(*reply.element[i]));
  return value;
}

}  // namespace

Redis::Redis(const std::string& address, double patience_seconds) : address_(address), context_(nullptr, redisFree) {
  for (const Stopwatch watch;; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    context_.reset(connect_to(address));
    if (!context_) throw std::bad_alloc();
    if (context_->err == 0) return;
    if (watch.seconds() > patience_seconds || stop_requested()) {
      throw RedisError(fmt::format("cannot reach Redis at {}: {}", address, context_->errstr));
    }
  }
}

RedisValue Redis::command(std::initializer_list<std::string_view> words) {
  std::vector<const char*> starts;
  std::vector<std::size_t> lengths;
  for (const std::string_view word : words) {
    starts.push_back(word.data());  // NOLINT(bugprone-suspicious-stringview-data-usage): the length goes along
    lengths.push_back(word.size());
  }
  const std::unique_ptr<redisReply, void (*)(void*)> reply(
      static_cast<redisReply*>(
          redisCommandArgv(context_.get(), static_cast<int>(words.size()), starts.data(), lengths.data())),
      freeReplyObject);
  if (!reply) throw RedisError(fmt::format("lost Redis at {}: {}", address_, context_->errstr));
  if (reply->type == REDIS_REPLY_ERROR) {
    throw RedisError(fmt::format("Redis refused {}: {}", *words.begin(), reply->str));
  }
  return value_of(*reply);
}

}  // namespace lark
