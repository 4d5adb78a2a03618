// A connection to Redis, through hiredis.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

struct redisContext;

namespace lark {

struct RedisError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct RedisValue {
  std::optional<std::string> text;
  std::int64_t integer = 0;
  std::vector<RedisValue> items;
};

class Redis {
 public:
  // The address is tcp://HOST:PORT or unix://PATH. Waits for a server that is still starting.
  Redis(const std::string& address, double patience_seconds);

  // Throws RedisError if the server is gone or answers with an error.
  RedisValue command(std::initializer_list<std::string_view> words);

 private:
  std::string address_;
  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
};

}  // namespace lark
