// Starts and stops the keeper.
#include "cli/embedded_farm.h"

#include <sys/wait.h>
#include <unistd.h>

#include "cli/keeper.h"
#include "common/process.h"
#include "common/process_tree.h"

namespace lark {
namespace {

// The path of a Unix socket has at most 107 bytes.
fs::path parent_for_sockets() {
  std::error_code missing;
  const fs::path usual = fs::temp_directory_path(missing);
  return missing || fs::absolute(usual).string().size() > 75 ? "/tmp" : usual;
}

}  // namespace

EmbeddedFarm::EmbeddedFarm(const Config& config) : folder_(parent_for_sockets()) {
  adopt_orphans();
  Command keeper{{"lark", "keep-farm", folder_.path()}};
  for (const std::string& flag : as_flags(config, kVerify)) keeper.arguments.push_back(flag);
  keeper_ = spawn(keeper, {.input = lifeline_.reader.get(), .errors = STDERR_FILENO, .outlives_us = true});
}

EmbeddedFarm::~EmbeddedFarm() {
  lifeline_.writer.close();
  if (keeper_ != 0) waitpid(keeper_, nullptr, 0);
  kill_descendants();  // there are some only if the keeper itself was killed
}

std::string EmbeddedFarm::address() const { return coordinator_address(folder_.path()); }

bool EmbeddedFarm::running() {
  if (keeper_ != 0 && waitpid(keeper_, nullptr, WNOHANG) == keeper_) keeper_ = 0;
  return keeper_ != 0;
}

}  // namespace lark
