// Runs capture and then the readers, each in a process of its own, since user input can make either crash or hang.
#include "lean_worker/translate_job.h"

#include <nlohmann/json.hpp>

#include "common/problem.h"

namespace lark {
namespace {

std::string capture_request(const pb::Task& task) {
  const nlohmann::json request = {
      {"format", 1},
      {"task", task.path()},
      {"sizes", nlohmann::json::parse(task.sizes_json())},
      {"device", task.device()},
      {"library_root", task.library_root().empty() ? nlohmann::json() : nlohmann::json(task.library_root())},
      {"env", std::map<std::string, std::string>(task.env().begin(), task.env().end())}};
  return request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

pb::Outcome run_translate_job(Workspace& workspace, const fs::path& home) {
  const pb::Task& task = workspace.assignment().task();
  const fs::path request = workspace.folder() / "request.json";
  const fs::path capture = workspace.folder() / "capture.json";
  const fs::path translation = workspace.folder() / "translation.pb";
  const fs::path scratch = workspace.folder() / "python";
  fs::create_directory(scratch);
  write_file(request, capture_request(task));

  const Finished python = workspace.run(python_command(home, scratch, {"-m", "lark_verify.capture", request, capture}),
                                        "capturing the task");
  if (!python.succeeded() || !fs::exists(capture)) {
    return outcome_of(make_problem(pb::ERROR, "Python ended during capture: it " + python.explain(), task.path()));
  }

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
    }
  }
  return outcome;
}

}  // namespace lark
