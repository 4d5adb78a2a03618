// Runs lark-reason, and reads the JSON that it writes.
#include "lean_worker/reason_jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/hash.h"
#include "lean_worker/certificate.h"
#include "lean_worker/json_problem.h"
#include "lean_worker/reasoner.h"

namespace lark {
namespace {

using nlohmann::json;

template <typename Message>
Message fetch_message(Workspace& workspace, const std::string& hash) {
  Message message;
  if (!message.ParseFromString(read_file(workspace.fetch(hash, hash)))) {
    throw JobStopped(make_problem(pb::UNKNOWN, "a segment or its proofs cannot be read"));
  }
  return message;
}

std::string subject_of(const pb::Goals& segment) {
  std::set<std::string> hashes;
  for (const pb::Goal& goal : segment.goals()) hashes.insert(sha256(goal.statement()));
  return sha256(json(hashes).dump());
}

// Adds a segment's goals, each with the agent's script.
void add_proofs(std::vector<pb::Trial>& trials, const pb::Goals& segment, const pb::Proofs& proofs) {
  for (int i = 0; i < segment.goals_size(); ++i) {
    pb::Trial& trial = trials.emplace_back();
    trial.set_name(segment.goals(i).name());
    trial.set_statement(segment.goals(i).statement());
    if (i < proofs.scripts_size()) trial.set_script(proofs.scripts(i));
  }
}

pb::Goals goals_of(const json& segment) {
  pb::Goals goals;
  for (const json& stated : segment.at("goals")) {
    pb::Goal& goal = *goals.add_goals();
    goal.set_name(stated.at("name").get<std::string>());
    goal.set_kind(stated.at("kind").get<std::string>());
    goal.set_what(stated.at("what").get<std::string>());
    goal.set_file(file_of(stated));
    goal.set_line(line_of(stated));
    goal.set_statement(stated.at("statement").get<std::string>());
  }
  return goals;
}

pb::Problem open_goals_of(const pb::Goals& segment, const ScriptReport& report) {
  pb::Problem problem;
  problem.set_message(report.stopped);
  for (const pb::Goal& goal : segment.goals()) {
    const auto entry = report.open.find(goal.name());
    if (entry == report.open.end()) continue;
    pb::Goal& added = *problem.add_open_goals() = goal;
    added.set_trouble(entry->second.trouble);
    added.set_untried(entry->second.untried);
  }
  return problem;
}

pb::Certificate export_proofs(Workspace& workspace, const Toolchain& toolchain, const fs::path& task,
                              const fs::path& hints) {
  const pb::Variant& variant = workspace.assignment().variant();
  std::vector<pb::Trial> goals;
  for (int i = 0; i < variant.segments_size(); ++i) {
    add_proofs(goals, fetch_message<pb::Goals>(workspace, variant.segments(i)),
               fetch_message<pb::Proofs>(workspace, variant.proofs(i)));
  }
  pb::Certificate certificate;
  certificate.set_name(certificate_name(workspace.assignment().job()));
  certificate.mutable_axioms()->Add(kStandardAxioms.begin(), kStandardAxioms.end());
  const fs::path folder = workspace.folder() / "certificate";
  fs::create_directory(folder);
  ask_reasoner(workspace, toolchain,
               {"export", task, hints, write_trials(workspace.folder(), goals), folder, certificate.name()},
               "writing the certificate");
  for (const auto& file : fs::recursive_directory_iterator(folder)) {
    if (file.is_regular_file())
      (*certificate.mutable_files())[file.path().lexically_relative(folder)] = read_file(file);
  }
  return certificate;
}

std::set<std::string> statements_with_receipts(Workspace& workspace, const std::string& toolchain) {
  const pb::Variant& variant = workspace.assignment().variant();
  std::set<std::string> statements;
  for (const std::string& hash : variant.segments()) {
    const auto segment = fetch_message<pb::Goals>(workspace, hash);
    const std::string subject = subject_of(segment);
    const auto vouches = [&](const pb::Receipt& r) { return r.segment() == subject && r.toolchain() == toolchain; };
    if (std::ranges::none_of(variant.receipts(), vouches)) continue;
    for (const pb::Goal& goal : segment.goals()) statements.insert(goal.statement());
  }
  return statements;
}

pb::Outcome no_goals(const std::string& why, const std::string& file = "", int line = 0) {
  pb::Problem problem = make_problem(pb::UNKNOWN, why, file, line);
  problem.set_repeatable(true);
  return outcome_of(problem);
}

pb::Outcome refusal(const std::string& why) {
  return outcome_of(make_problem(pb::UNKNOWN, "the gate refused: " + why));
}

}  // namespace

pb::Outcome run_goals_job(Workspace& workspace, const Toolchain& toolchain) {
  const pb::Variant& variant = workspace.assignment().variant();
  ask_reasoner(workspace, toolchain,
               {"goals", workspace.fetch(variant.text(), "task.lark"), workspace.fetch(variant.hints(), "hints"),
                workspace.folder()},
               "stating the goals");
  const json plan = json::parse(read_file(workspace.folder() / "plan.json"));
  if (plan.contains("bad_hints"))
    return no_goals("the hints cannot be read: " + plan.at("bad_hints").get<std::string>());
  if (const auto refused = plan.find("refused"); refused != plan.end()) {
    return no_goals("the program logic stops here: " + refused->at("what").get<std::string>(), file_of(*refused),
                    line_of(*refused));
  }
  pb::Outcome outcome;
  pb::Segments& segments = *outcome.mutable_segments();
  for (const json& stated : plan.at("segments")) {
    const pb::Goals segment = goals_of(stated);
    segments.add_blobs(workspace.store(segment.SerializeAsString()));
    segments.add_subjects(subject_of(segment));
    segments.set_goals(segments.goals() + segment.goals_size());
  }
  return outcome;
}

pb::Outcome check_proofs(Workspace& workspace, Toolchain& toolchain) {
  const pb::Assignment& assignment = workspace.assignment();
  const int index = static_cast<int>(assignment.job().segment());
  const auto segment = fetch_message<pb::Goals>(workspace, assignment.variant().segments(index));
  std::vector<pb::Trial> goals;
  add_proofs(goals, segment, fetch_message<pb::Proofs>(workspace, assignment.variant().proofs(index)));
  const ScriptReport report =
      judge_scripts(workspace, toolchain, goals,
                    fmt::format("checking segment {} of {}", index + 1, assignment.variant().segments_size()));
  if (!report.is_proved) return outcome_of(open_goals_of(segment, report));

  pb::Outcome outcome;
  pb::Receipt& receipt = *outcome.mutable_receipt();
  receipt.set_segment(subject_of(segment));
  receipt.set_toolchain(toolchain.identity());
  receipt.set_worker(assignment.lease().worker());
  return outcome;
}

pb::Outcome compose_proofs(Workspace& workspace, Toolchain& toolchain) {
  const pb::Variant& variant = workspace.assignment().variant();
  const fs::path task = workspace.fetch(variant.text(), "task.lark");
  const fs::path hints = workspace.fetch(variant.hints(), "hints");
  const json answer = ask_reasoner(workspace, toolchain, {"compose", task, hints}, "composing the theorem");
  if (!answer.at("accepted").get<bool>()) return refusal(answer.at("reason").get<std::string>());
  const std::set<std::string> vouched_for = statements_with_receipts(workspace, toolchain.identity());
  for (const json& statement : answer.at("statements")) {
    if (!vouched_for.contains(statement)) return refusal("a goal has no receipt from this toolchain");
  }
  for (const json& name : answer.at("axioms")) {
    if (std::ranges::count(kStandardAxioms, name.get<std::string>()) == 0) return refusal("it rests on " + name.dump());
  }
  const json& verdict = answer.at("verdict");
  if (verdict != "proved" && verdict != "safe") throw std::runtime_error("the gate answered " + verdict.dump());

  pb::Outcome outcome;
  pb::Acceptance& acceptance = *outcome.mutable_acceptance();
  acceptance.set_route(pb::REASON);
  acceptance.set_verdict(verdict == "proved" ? pb::PROVED : pb::SAFE);
  acceptance.set_trust("kernel");
  acceptance.set_theorem(answer.at("theorem").get<std::string>());
  acceptance.set_lean(answer.at("lean").get<std::string>());
  acceptance.set_segments(variant.segments_size());
  for (const json& name : answer.at("axioms")) acceptance.add_axioms(name.get<std::string>());
  for (const json& text : answer.value("assumptions", json::array())) {
    acceptance.add_assumptions(text.get<std::string>());
  }
  if (workspace.assignment().task().wants_certificate()) {
    *outcome.mutable_certificate() = export_proofs(workspace, toolchain, task, hints);
  }
  return outcome;
}

}  // namespace lark
