// One run from the command line: on an embedded farm, on a running one, or left there.
#include "cli/verify.h"

#include <chrono>
#include <csignal>
#include <iostream>
#include <set>

#include "agent_worker/proof_file.h"
#include "cli/certificates.h"
#include "cli/conclusion.h"
#include "cli/identities.h"
#include "cli/remote_run.h"
#include "cli/report.h"
#include "cli/result_view.h"
#include "cli/run.h"
#include "cli/sizes.h"
#include "cli/tasks.h"
#include "cli/variables.h"
#include "common/signals.h"
#include "common/text.h"

namespace lark {
namespace {

// A suite that cannot be read stays, since the tasks that were asked for may be in it.
void keep_selected(std::vector<TaskEntry>& tasks, const NameFilter& filter) {
  std::set<std::string> names;
  for (const TaskEntry& task : tasks) names.insert(task.name);
  if (std::ranges::none_of(tasks, &TaskEntry::is_bad_path)) filter.check(names);
  const auto is_left_out = [&](const TaskEntry& task) { return !task.is_bad_path && !filter.selects(task.name); };
  for (const TaskEntry& task : tasks) {
    if (!task.waivers || !is_left_out(task)) continue;
    for (Waiver& waiver : *task.waivers) waiver.covers_deselected |= waiver.covers_task(task.name);
  }
  std::erase_if(tasks, is_left_out);
}

void store_filter(const NameFilter& filter, pb::Manifest& manifest) {
  manifest.mutable_only()->Assign(filter.only.begin(), filter.only.end());
  manifest.mutable_skip()->Assign(filter.skip.begin(), filter.skip.end());
}

std::vector<TaskEntry> tasks_asked_for(const Config& config, const VerifyArguments& arguments) {
  const nlohmann::json sizes = parse_size_flags(arguments.sizes, !arguments.reference.empty());
  std::vector<TaskEntry> tasks = collect_tasks(arguments.paths, sizes, arguments.reference);
  for (TaskEntry& task : tasks) {
    if (task.device.empty() || arguments.device_is_forced) task.device = config.device;
  }
  assign_ids(tasks);
  for (const std::string& flag : arguments.libraries) replace_library(flag, tasks);
  keep_selected(tasks, arguments.filter);
  for (const std::string& file : arguments.files) {
    if (std::error_code unreadable; !fs::exists(file, unreadable)) {
      throw InputError(fmt::format("--files: there is no file or folder '{}'", file));
    }
  }
  const auto env = parse_env_flags(arguments.env);
  for (TaskEntry& task : tasks) {
    for (const auto& [name, value] : env) task.env[name] = value;
    task.files.insert(task.files.end(), arguments.files.begin(), arguments.files.end());
    task.wants_certificate = !arguments.out.empty();
  }
  return tasks;
}

class Verification {
 public:
  Verification(const Config& config, const VerifyArguments& arguments, std::vector<TaskEntry>& tasks)
      : config_(config),
        arguments_(arguments),
        tasks_(tasks),
        display_(tasks, arguments.output.json),
        run_(tasks, observer()) {}

  // Gives every task a result, and prints them. Returns the exit status.
  int execute(const Stopwatch& watch, const Conclusion& conclusion) {
    const std::chrono::duration<double> started = std::chrono::system_clock::now().time_since_epoch();
    run_.conclude([&] {
      Preparer preparer(config_, observer().on_note);
      submission_ = run_.prepare(config_, preparer);
      store_filter(arguments_.filter, submission_.manifest);
      if (submission_.tasks.empty()) return;
      config_.coordinator.empty() ? run_embedded() : run_remotely();
    });
    const bool ended_remotely = !config_.coordinator.empty() && run_.status().ended() > 0;
    return conclusion.finish(tasks_, arguments_.filter, ended_remotely ? run_.status().started() : started.count(),
                             ended_remotely ? seconds_of(run_.status()) : watch.seconds(), display_);
  }

 private:
  RunObserver observer() {
    RunObserver observer = display_.observer();
    observer.on_result = [this, show = observer.on_result](std::size_t position) {
      show(position);
      if (config_.save_proofs && submission_.tasks.contains(position)) keep_proofs(position);
    };
    return observer;
  }

  void keep_proofs(std::size_t position) {
    const pb::Task& task = submission_.tasks.at(position);
    const std::string file = shown_path(proof_file_of(task.path()));
    try {
      if (save_proofs(task, *tasks_[position].result)) display_.note("wrote " + file);
    } catch (const std::exception& error) {
      display_.note(fmt::format("cannot save proofs to {}: {}", file, error.what()));
    }
  }

  void follow(FarmLink& link) {
    run_.follow(link, [&] { submit(link, submission_); });
  }

  void run_embedded() {
    const auto saved = SavedRun::open(config_, submission_, arguments_.no_resume);
    {
      FarmLink link(config_, observer().cancelled, saved.get());
      const bool resumes = saved && SavedRun::resume(link, submission_);
      if (!saved) submit(link, submission_);
      run_.join(submission_.run, submission_.manifest);
      if (resumes) {
        display_.note("resuming an interrupted run; --no-resume starts afresh");
        run_.catch_up(link);
      }
      follow(link);
    }
    if (saved && run_.open().empty()) saved->remove();
  }

  void run_remotely() {
    FarmLink link(config_, observer().cancelled);
    run_.join(submission_.run, submission_.manifest);
    bool is_submitted = false;
    try {
      submit(link, submission_);
      is_submitted = true;
      display_.note("run " + submission_.run);
      follow(link);
    } catch (const Unreachable&) {
      if (!stop_requested()) {
        if (is_submitted) display_.note("the run may go on; " + how_to_return(config_, submission_.run));
        throw;
      }
    }
    if (run_.open().empty()) return;
    // Ctrl-C and SIGTERM are decisions about the run. A lost terminal is not.
    const bool cancelled = (stop_signal() == SIGINT || stop_signal() == SIGTERM || !is_submitted) && run_.cancel(link);
    if (is_submitted) {
      display_.note(cancelled ? "the run is cancelled" : "the run goes on; " + how_to_return(config_, submission_.run));
    }
  }

  const Config& config_;
  const VerifyArguments& arguments_;
  std::vector<TaskEntry>& tasks_;
  Submission submission_;
  Display display_;
  Run run_;
};

// Stdout has the run's id alone, for a script to keep.
int submit_and_leave(const Config& config, std::vector<TaskEntry>& tasks, const VerifyArguments& arguments) {
  RunObserver observer;
  observer.on_result = [&](std::size_t position) { std::cerr << text_report(tasks[position], false); };
  observer.on_note = [](const std::string& text) { std::cerr << "lark: " << text << '\n'; };
  Run run(tasks, observer);
  Preparer preparer(config, observer.on_note);
  Submission submission = run.prepare(config, preparer);
  store_filter(arguments.filter, submission.manifest);
  die_of_stop_signal();
  if (submission.tasks.empty()) throw InputError("no task could be submitted");

  FarmLink link(config, observer.cancelled);
  run.join(submission.run, submission.manifest);
  try {
    submit(link, submission);
  } catch (const Unreachable&) {
    if (stop_requested()) run.cancel(link);
    throw;
  }
  const nlohmann::ordered_json receipt = {
      {"schema", 1}, {"run", submission.run}, {"tasks", tasks.size()}, {"submitted", submission.tasks.size()}};
  std::cout << (arguments.output.json ? receipt.dump(2) : submission.run) << '\n';
  observer.on_note(fmt::format("the run has begun; {}", how_to_return(config, submission.run)));
  if (!std::cout.flush()) throw std::runtime_error("cannot write the run's id to stdout");
  return 0;
}

}  // namespace

int verify(const Config& config, const VerifyArguments& arguments) {
  const Stopwatch watch;
  if (arguments.detach) require_coordinator(config, "--detach");
  if (arguments.detach && config.save_proofs)
    throw InputError("--save-proofs needs the results, so it cannot --detach");
  std::vector<TaskEntry> tasks = tasks_asked_for(config, arguments);
  if (arguments.detach) return submit_and_leave(config, tasks, arguments);

  std::vector<std::string> paths = arguments.paths;
  if (!arguments.reference.empty()) paths.push_back(arguments.reference);
  const Conclusion conclusion(config, arguments.output, History(config.result_cache, paths, config.device));
  if (!arguments.out.empty()) check_certificate_folder(arguments.out);
  const int status = Verification(config, arguments, tasks).execute(watch, conclusion);
  if (!arguments.out.empty()) write_certificates(tasks, config.home, arguments.out);
  die_of_stop_signal();
  return status;
}

}  // namespace lark
