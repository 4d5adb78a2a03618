// Capture and the readers each run in a process of their own, since user input can make either crash or hang.
#include "lean_worker/python_jobs.h"

#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "common/finding.h"
#include "common/problem.h"

namespace lark {
namespace {

nlohmann::json sizes_of_job(const pb::Assignment& assignment) {
  auto sizes = nlohmann::json::parse(assignment.task().sizes_json());
  for (int axis = 0; axis < assignment.task().ranges_size(); ++axis) {
    sizes[assignment.task().ranges(axis).name()] = assignment.job().point().sizes(axis);
  }
  return sizes;
}

// Runs a module of lark_verify whose arguments are the capture request and one more file.
Finished run_module(Workspace& workspace, const fs::path& home, const std::string& module, const fs::path& file,
                    const std::string& activity) {
  const pb::Task& task = workspace.assignment().task();
  const nlohmann::json request = {
      {"format", 1},
      {"task", task.path()},
      {"sizes", sizes_of_job(workspace.assignment())},
      {"device", task.device()},
      {"library_root", task.library_root().empty() ? nlohmann::json() : nlohmann::json(task.library_root())},
      {"env", std::map<std::string, std::string>(task.env().begin(), task.env().end())}};
  const fs::path request_file = workspace.folder() / "request.json";
  write_file(request_file, request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  const fs::path scratch = workspace.folder() / "python";
  fs::create_directory(scratch);
  return workspace.run(python_command(home, scratch, {"-m", "lark_verify." + module, request_file, file}), activity);
}

}  // namespace

pb::Outcome run_translate_job(Workspace& workspace, const fs::path& home) {
  const pb::Task& task = workspace.assignment().task();
  const fs::path capture = workspace.folder() / "capture.json";
  const Finished python = run_module(workspace, home, "capture", capture, "capturing the task");
  if (!python.succeeded() || !fs::exists(capture)) {
    return outcome_of(make_problem(pb::ERROR, "Python ended during capture: it " + python.explain(), task.path()));
  }

  const fs::path translation = workspace.folder() / "translation.pb";
  Command read{{"lark", "read-capture", capture, translation}};
  if (task.require_kernel()) read.arguments.emplace_back("--require-kernel");
  const Finished reader = workspace.run(read, "reading the captured task");
  pb::Outcome outcome;
  if (!reader.succeeded() || !outcome.ParseFromString(read_file(translation))) {
    return outcome_of(make_problem(pb::ERROR, "the reader " + reader.explain(), task.path()));
  }
  if (outcome.has_translation()) {
    for (pb::Variant& variant : *outcome.mutable_translation()->mutable_variants()) {
      variant.set_text(workspace.store(variant.text()));
      variant.set_compiled(workspace.store(variant.compiled()));
    }
  }
  return outcome;
}

pb::Outcome run_reproduce_job(Workspace& workspace, const fs::path& home) {
  const pb::Result& result = workspace.assignment().refuted();
  const fs::path file = workspace.folder() / "finding.json";
  pb::Outcome outcome;
  for (const pb::Finding& finding : result.refutation().findings()) {
    write_file(file, complete_finding(finding, result.description().sizes_json(), result.refuted_variant()).dump());
    const Finished python = run_module(workspace, home, "reproducer", file, "writing a reproducer");
    if (!python.succeeded())
      spdlog::warn("no reproducer for {}: Python {}", workspace.assignment().task().path(), python.explain());
    outcome.mutable_reproducers()->add_texts(python.succeeded() ? python.output : "");
  }
  return outcome;
}

}  // namespace lark
