// Starts a worker's slots, and ends them all when one fails.
#include "common/worker.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <exception>
#include <list>
#include <thread>

#include "common/frames.h"
#include "common/hash.h"
#include "common/metrics_of_worker.h"
#include "common/text.h"
#include "common/version.h"
#include "common/worker_slot.h"

namespace lark {
namespace {

std::string default_name() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}-{}", host.data(), getpid());
}

}  // namespace

std::string name_of(pb::Job::Kind kind) {
  std::string name = lowercase(pb::Job::Kind_Name(kind));
  std::ranges::replace(name, '_', '-');
  return name;
}

void run_worker(const Config& config, pb::Role role, const JobHandler& handler, const WorkerOptions& options) {
  if (config.coordinator.empty()) throw InputError("a worker needs --coordinator ADDRESS");
  if (options.dialogues > 0) allow_many_sockets();
  const auto metrics = worker_metrics(config, role, options.dialogues);
  Shift shift{config, handler, options.toolchain ? options.toolchain : program_version, options.environment, *metrics};
  const std::string name = config.name.empty() ? default_name() : config.name;
  pb::Take take;
  take.set_role(role);
  take.set_incarnation(random_name());
  take.set_memory_mib(role == pb::LEAN_WORKER ? config.worker_memory : 0);
  std::list<WorkerSlot> slots;
  for (std::size_t i = 0; i <= options.dialogues; ++i) {
    take.set_worker(i == 0 ? name : fmt::format("{}/{}", name, i));
    take.set_dialogues(i > 0);
    slots.emplace_back(shift, take);
  }
  spdlog::info("working for {} as {}, with {}", config.coordinator, name, shift.first_toolchain);

  std::exception_ptr failure;
  const auto serve = [&](WorkerSlot& slot) {
    try {
      slot.serve();
    } catch (const std::exception&) {
      if (!shift.has_failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (auto slot = std::next(slots.begin()); slot != slots.end(); ++slot)
      threads.emplace_back(serve, std::ref(*slot));
    serve(slots.front());
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace lark
