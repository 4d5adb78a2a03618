// Attach, report, cancel and status.
#include "cli/operate.h"

#include <iostream>

#include "cli/conclusion.h"
#include "cli/remote_run.h"
#include "cli/run.h"
#include "cli/status_report.h"
#include "common/problem.h"
#include "common/signals.h"
#include "common/text.h"

namespace lark {
namespace {

bool never_cancelled() { return false; }

void finish_as_unfinished(Run& run) {
  while (!run.open().empty()) {
    const auto [position, stage] = *run.open().begin();
    run.finish(position,
               result_of(make_problem(pb::UNKNOWN, "not finished yet: " + (stage.empty() ? "queued" : stage))));
  }
}

int print_run(const Config& config, const RunArguments& arguments, bool waits) {
  const Conclusion conclusion(config, arguments.output);
  RunObserver observer;
  FarmLink link(config, [&] { return observer.cancelled(); });
  RemoteRun remote(link, arguments.run);
  Display display(remote.tasks, arguments.output.json, waits);
  observer = display.observer();
  Run run(remote.tasks, observer);
  run.join(arguments.run, remote.manifest);
  run.conclude([&] {
    run.catch_up(link);
    waits ? run.follow(link) : finish_as_unfinished(run);
  });
  if (run.status().open_tasks() > 0) display.note("the run has not ended; " + how_to_return(config, arguments.run));
  const auto& only = remote.manifest.only();
  const auto& skip = remote.manifest.skip();
  const NameFilter filter{{only.begin(), only.end()}, {skip.begin(), skip.end()}};
  const int status = conclusion.finish(remote.tasks, filter, run.status().started(), seconds_of(run.status()), display);
  die_of_stop_signal();
  return status;
}

}  // namespace

int attach(const Config& config, const RunArguments& arguments) {
  require_coordinator(config, "--attach");
  return print_run(config, arguments, true);
}

int report(const Config& config, const RunArguments& arguments) {
  require_coordinator(config, "report");
  return print_run(config, arguments, false);
}

int cancel(const Config& config, const RunArguments& arguments) {
  require_coordinator(config, "cancel");
  FarmLink link(config, never_cancelled);
  pb::Request request;
  request.mutable_status()->set_run(arguments.run);
  const pb::RunStatus before = ask_about_run(link, request, arguments.run).run();
  if (before.open_tasks() == 0) {
    std::cout << fmt::format("run {} had already ended\n", arguments.run);
    return 0;
  }
  request.mutable_cancel()->set_run(arguments.run);
  ask_about_run(link, request, arguments.run);
  std::cout << fmt::format("run {} is cancelled, with {} of {} unfinished\n", arguments.run, before.open_tasks(),
                           count_of(before.tasks(), "task"));
  return 0;
}

int status(const Config& config, const RunArguments& arguments) {
  require_coordinator(config, "status");
  FarmLink link(config, never_cancelled);
  pb::Request request;
  request.mutable_status();
  const pb::FarmStatus farm = link.call(request).status();
  if (arguments.run.empty()) {
    std::cout << farm_status_report(farm, arguments.output.json);
  } else {
    RemoteRun remote(link, arguments.run);
    Run run(remote.tasks, {});
    run.join(arguments.run, remote.manifest);
    run.catch_up(link);
    std::cout << run_status_report(farm, run.status(), remote.tasks, run.open(), arguments.output.json);
  }
  if (!std::cout.flush()) throw std::runtime_error("cannot write the status to stdout");
  return 0;
}

}  // namespace lark
