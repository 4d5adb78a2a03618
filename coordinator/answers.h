// Lean's earlier answers, as one step of a task reads and adds to them.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "common/hash.h"
#include "common/problem.h"
#include "coordinator/cache.h"
#include "coordinator/moved_places.h"

namespace lark {

// Whether a model, and what models wrote before, may take part in the task.
inline bool uses_model(const pb::TaskState& state) {
  const auto prover = state.task().agents().prover();
  return prover == pb::AgentOptions::LLM || (prover == pb::AgentOptions::AUTO && state.agents().has_model());
}

// A subject names the very texts that Lean read. Each answer is keyed by the toolchain as well.
class Answers {
 public:
  // The outcome is the one in hand, from which new answers come.
  Answers(pb::TaskState& state, const pb::Outcome& outcome, Cache& cache)
      : state_(state), outcome_(outcome), cache_(cache) {}

  template <typename Message>
  std::optional<Message> recall(const std::string& subject) {
    const auto bytes = state_.task().no_cache() ? std::nullopt : cache_.get(key_of(subject));
    Message message;
    if (!bytes || !message.ParseFromString(*bytes)) return std::nullopt;
    state_.set_used_cache(true);
    return message;
  }

  void remember(const std::string& subject, const google::protobuf::MessageLite& answer) {
    if (outcome_.toolchain() == state_.toolchain()) cache_.put(key_of(subject), answer.SerializeAsString());
  }

  // What a model wrote is dear, and is checked whenever it is used, so it outlives the toolchain.
  std::optional<pb::Written> recall_written(const std::string& subject) {
    if (state_.task().no_cache() || !uses_model(state_)) return std::nullopt;
    const auto bytes = cache_.get(key_of_written(subject));
    pb::Written written;
    if (!bytes || !written.ParseFromString(*bytes)) return std::nullopt;
    written.set_source(pb::Written::CACHE);
    return written;
  }

  void remember_written(const std::string& subject, const pb::Written& written) {
    if (written.source() == pb::Written::MODEL) cache_.put(key_of_written(subject), written.SerializeAsString());
  }

  // A certificate needs the segments, which an acceptance does not hold. `proofs` names the hints and scripts, unless
  // the built-in agent wrote them all.
  std::optional<pb::Acceptance> recall_acceptance(pb::Route route, const pb::Variant& variant,
                                                  const std::string& proofs = "") {
    if (state_.task().wants_certificate()) return std::nullopt;
    auto earlier = recall<pb::Variant>(acceptance_subject(route, variant) + proofs);
    if (!earlier) return std::nullopt;
    for (std::string& assumption : *earlier->mutable_acceptance()->mutable_assumptions()) {
      assumption = with_moved_places(assumption, earlier->places(), variant.places());
    }
    return earlier->acceptance();
  }

  // Records the outcome's acceptance, or says why not.
  std::optional<pb::Problem> accept(pb::Route route, pb::Variant& variant, const std::string& proofs = "") {
    if (outcome_.acceptance().verdict() != (variant.has_reference() ? pb::PROVED : pb::SAFE)) {
      return make_problem(pb::UNKNOWN, "the gate and the reader disagree on whether the task has a reference");
    }
    pb::Variant accepted;
    *accepted.mutable_acceptance() = outcome_.acceptance();
    *accepted.mutable_places() = variant.places();
    remember(acceptance_subject(route, variant) + proofs, accepted);
    *variant.mutable_acceptance() = outcome_.acceptance();
    *variant.mutable_certificate() = outcome_.certificate();
    return std::nullopt;
  }

 private:
  // The routes differ in what they trust, so neither answers for the other. Source places change no theorem.
  static std::string acceptance_subject(pb::Route route, const pb::Variant& variant) {
    return pb::Route_Name(route) + " acceptance " +
           (variant.placeless().empty() ? variant.text() : variant.placeless());
  }

  static std::string key_of_written(const std::string& subject) { return sha256("written 1 " + subject); }
  std::string key_of(const std::string& subject) const { return sha256(state_.toolchain() + " " + subject); }

  pb::TaskState& state_;
  const pb::Outcome& outcome_;
  Cache& cache_;
};

// For a result whose variants have all been accepted.
inline pb::Verdict verdict_of_accepted(const pb::Result& result) {
  const auto proved = [](const pb::Variant& variant) { return variant.acceptance().verdict() == pb::PROVED; };
  return std::ranges::all_of(result.variants(), proved) ? pb::PROVED : pb::SAFE;
}

}  // namespace lark
