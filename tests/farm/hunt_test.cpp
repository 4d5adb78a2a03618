// The jobs that hunt for a counterexample, at single sizes and through ranges.
#include <random>

#include "tests/farm/scripted_farm.h"

namespace lark {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class HuntTest : public ScriptedFarm {
 protected:
  static void add_finding(pb::Outcome& outcome) { outcome.mutable_replay()->add_findings()->set_json("{}"); }

  static void faulty(const pb::Assignment&, pb::Outcome& outcome) {
    if (outcome.has_receipt()) *outcome.mutable_problem() = failed_obligation().problem();
    if (outcome.has_replay()) add_finding(outcome);
  }

  using Sizes = std::vector<std::int64_t>;

  // Runs a task that fails at some sizes, with Z3 giving this hint. Returns the sizes of each attempt.
  std::vector<Sizes> walk(const std::function<bool(const Sizes&)>& fails, std::optional<std::int64_t> hint = {}) {
    std::vector<Sizes> attempts;
    store.cached.clear();
    submit();
    drain([&](const pb::Assignment& assignment, pb::Outcome& outcome) {
      const Sizes sizes(assignment.job().point().sizes().begin(), assignment.job().point().sizes().end());
      if (assignment.job().kind() == pb::Job::TRANSLATE && !sizes.empty()) attempts.push_back(sizes);
      if (outcome.has_replay() && fails(sizes)) add_finding(outcome);
      if (!outcome.has_size_hint() || !hint) return;
      if (assignment.question().samples().empty()) {
        outcome.mutable_wanted_samples()->add_sizes(assignment.question().range().high());
      } else {
        outcome.mutable_size_hint()->set_size(*hint);
        outcome.mutable_size_hint()->set_complete(true);
      }
    });
    return attempts;
  }

  Sizes smallest() {
    const pb::Point point = result().smallest().point();
    return {point.sizes().begin(), point.sizes().end()};
  }
};

TEST_F(HuntTest, AFailedObligationIsReplayedAndTheRefutationIsCached) {
  submit();
  EXPECT_THAT(drain(faulty), ElementsAre("translate", "plan", "check-plan", "segment", "replay", "reproduce"));
  EXPECT_EQ(result().verdict(), pb::REFUTED);
  EXPECT_EQ(result().refutation().findings(0).reproducer(), "a reproducer");
  submit();
  EXPECT_THAT(drain(), ElementsAre("translate", "reproduce"));
  EXPECT_EQ(result().verdict(), pb::REFUTED);
  EXPECT_TRUE(result().cached());
}

TEST_F(HuntTest, OnlyAReplayCanRefute) {
  pb::Outcome finding;
  add_finding(finding);
  task.set_no_cache(true);
  for (const auto kind : {pb::Job::TRANSLATE, pb::Job::PLAN, pb::Job::SEGMENT, pb::Job::SEARCH}) {
    has_open_integers = kind == pb::Job::SEARCH;
    for (const pb::Outcome& claim : {finding, outcome_of(make_problem(pb::REFUTED, "trust me"))}) {
      submit();
      drain(answer(kind, claim));
      EXPECT_EQ(result().verdict(), pb::UNKNOWN) << name_of(kind);
    }
  }
}

TEST_F(HuntTest, AnUndecidedConfigDoesNotHideARefutedOne) {
  texts = {"a", "b"};
  submit();
  drain([](const pb::Assignment& assignment, pb::Outcome& outcome) {
    if (!outcome.has_replay() || assignment.variant().text() == "b") faulty(assignment, outcome);
  });
  EXPECT_EQ(result().verdict(), pb::REFUTED);
  EXPECT_EQ(result().refuted_variant(), "config b");
}

TEST_F(HuntTest, OpenIntegersAreSearchedAndNeverEvaluated) {
  has_open_integers = true;
  submit();
  EXPECT_THAT(drain(), ElementsAre("translate", "hints", "replay", "search", "goals"));
  EXPECT_EQ(result().verdict(), pb::UNKNOWN);
  EXPECT_THAT(result().problem().searched(), Contains("Z3 looked"));
}

TEST_F(HuntTest, ACostlyTaskReplaysOnlyCandidatesUntilOneHolds) {
  cost = task.max_cost() + 1;
  submit();
  const auto jobs = drain([](const pb::Assignment& assignment, pb::Outcome& outcome) {
    if (outcome.has_candidates()) {
      for (const char* blob : {"spurious", "malformed", "real", "unneeded"})
        outcome.mutable_candidates()->add_blobs(blob);
    }
    if (!outcome.has_replay()) return;
    if (assignment.variant().candidates(0) == "real") add_finding(outcome);
    if (assignment.variant().candidates(0) == "malformed") outcome = outcome_of(make_problem(pb::ERROR, "no parse"));
  });
  EXPECT_THAT(jobs, ElementsAre("translate", "search", "hints", "replay", "replay", "replay", "reproduce"));
  EXPECT_EQ(result().verdict(), pb::REFUTED);
}

TEST_F(HuntTest, AProofThatRunsOutOfTimeIsFollowedByASearch) {
  submit();
  EXPECT_THAT(drain(answer(pb::Job::SEGMENT, outcome_of(make_problem(pb::UNKNOWN, "timeout")))), Contains("search"));
  EXPECT_EQ(result().problem().message(), "timeout");
}

TEST_F(HuntTest, SoIsAWholeReplayThatRunsOutOfTime) {
  task.set_trust_kernel_only(true);
  submit();
  EXPECT_THAT(drain(answer(pb::Job::REPLAY, outcome_of(make_problem(pb::UNKNOWN, "timeout")))),
              ElementsAre("translate", "hints", "replay", "search", "goals"));
}

TEST_F(HuntTest, ALostReproducerLeavesTheVerdict) {
  submit();
  drain([](const pb::Assignment& assignment, pb::Outcome& outcome) {
    faulty(assignment, outcome);
    if (outcome.has_reproducers()) outcome.set_fault("died");
  });
  EXPECT_EQ(result().verdict(), pb::REFUTED);
}

class FurtherSearchTest : public HuntTest {
 protected:
  FurtherSearchTest() {
    add_range("T", 1, 1000000);
    task.mutable_searches()->Swap(task.mutable_ranges());
  }
};

TEST_F(FurtherSearchTest, AProofStandsIfTheLargestSizePasses) {
  EXPECT_THAT(walk([](const Sizes&) { return false; }, 0), ElementsAre(Sizes{1000000}));
  EXPECT_EQ(result().verdict(), pb::PROVED);
  EXPECT_TRUE(result().variants(0).has_acceptance());
  EXPECT_EQ(result().searched().outcome(), pb::Searched::NONE_FOUND);
  EXPECT_THAT(result().searched().reason(), HasSubstr("T=1000000"));
}

TEST_F(FurtherSearchTest, AFaultReplacesTheProofAndIsMinimised) {
  walk([](const Sizes& sizes) { return sizes[0] >= 524289; }, 524289);
  EXPECT_EQ(result().verdict(), pb::REFUTED);
  EXPECT_EQ(result().searched().outcome(), pb::Searched::FOUND);
  EXPECT_EQ(smallest(), Sizes{524289});
  EXPECT_EQ(result().refutation().findings(0).reproducer(), "a reproducer");
}

TEST_F(FurtherSearchTest, Z3IsAskedAboutTheOneSizeThatVaries) {
  add_range("D", 64, 64);
  task.mutable_ranges()->MergeFrom(task.searches());
  task.clear_searches();
  task.mutable_searches()->Swap(task.mutable_ranges());
  EXPECT_EQ(walk([](const Sizes& sizes) { return sizes[1] == 777; }, 777).at(0), Sizes({64, 777}));
  EXPECT_EQ(smallest(), Sizes({64, 777}));
}

TEST_F(FurtherSearchTest, WithNoAnswerFromZ3AFaultBelowTheLargestSizeIsFound) {
  walk([](const Sizes& sizes) { return sizes[0] > 200000 && sizes[0] <= 400000; });
  EXPECT_EQ(smallest(), Sizes{200001});
  EXPECT_EQ(result().searched().reason(), "the launch itself is proved");
}

TEST_F(FurtherSearchTest, ALimitAtAnySizeMakesItIncomplete) {
  has_open_integers = has_rules = true;
  submit();
  drain([](const pb::Assignment& assignment, pb::Outcome& outcome) {
    if (outcome.has_candidates() && std::ranges::count(assignment.job().point().sizes(), 1000000) > 0) {
      outcome.mutable_candidates()->set_searched("Z3 looked; it ran out of time after 3 questions");
    }
  });
  EXPECT_EQ(result().verdict(), pb::PROVED);
  EXPECT_EQ(result().searched().outcome(), pb::Searched::INCOMPLETE);
}

TEST_F(FurtherSearchTest, ASizeThatDoesNotLoadLeavesTheProofAndSaysSo) {
  submit();
  drain([](const pb::Assignment& assignment, pb::Outcome& outcome) {
    if (assignment.job().has_point()) outcome = outcome_of(make_problem(pb::ERROR, "too many tokens"));
  });
  EXPECT_EQ(result().verdict(), pb::PROVED);
  EXPECT_EQ(result().searched().outcome(), pb::Searched::INCOMPLETE);
  EXPECT_EQ(result().searched().reason(), "too many tokens (at T=65537)");
}

TEST_F(FurtherSearchTest, ItFollowsAProofByReasoningAndAnUndecidedLaunch) {
  has_open_integers = true;
  for (const bool proves : {true, false}) {
    has_rules = proves;
    EXPECT_THAT(walk([](const Sizes&) { return false; }, 0), ElementsAre(Sizes{1000000}));
    EXPECT_EQ(result().verdict(), proves ? pb::PROVED : pb::UNKNOWN);
    EXPECT_EQ(result().searched().outcome(), pb::Searched::NONE_FOUND);
  }
}

TEST_F(FurtherSearchTest, ARefutedLaunchIsNotSearchedFurther) {
  submit();
  EXPECT_EQ(drain(faulty).back(), "reproduce");
  EXPECT_FALSE(result().has_searched());
}

TEST_F(HuntTest, AShortRangeIsTriedWholeAndStillNotProved) {
  task.set_trust_kernel_only(true);
  add_range("N", 8, 32, 8);
  EXPECT_THAT(walk([](const Sizes&) { return false; }), ElementsAre(Sizes{8}, Sizes{16}, Sizes{24}, Sizes{32}));
  EXPECT_EQ(result().verdict(), pb::UNKNOWN);
  EXPECT_THAT(result().problem().searched(0), HasSubstr("N=8; N=16; N=24; N=32"));
  walk([](const Sizes& sizes) { return sizes[0] == 24; });
  EXPECT_EQ(smallest(), Sizes{24});
  EXPECT_EQ(result().smallest().method(), pb::Smallest::EXHAUSTIVE);
}

TEST_F(HuntTest, AHintFromZ3IsReplayedAndSoIsTheSizeBelowIt) {
  add_range("T", 1, 1'000'000);
  EXPECT_THAT(walk([](const Sizes& sizes) { return sizes[0] >= 5000; }, 5000),
              ElementsAre(Sizes{1}, Sizes{2}, Sizes{3}, Sizes{5000}, Sizes{4999}));
  EXPECT_EQ(smallest(), Sizes{5000});
  EXPECT_EQ(result().smallest().method(), pb::Smallest::Z3);
}

TEST_F(HuntTest, WithAWrongHintOrNoneBisectionFindsTheThreshold) {
  add_range("T", 4, 1'000'000, 4);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the cases must be the same each time
  for (int round = 0; round < 30; ++round) {
    const auto threshold = static_cast<std::int64_t>(4 * (1 + random() % 250'000));
    const std::vector<std::optional<std::int64_t>> hints = {std::nullopt, threshold + 400, threshold - 400,
                                                            threshold + 1, -8};
    const auto attempts = walk([&](const Sizes& sizes) { return sizes[0] >= threshold; }, hints[round % hints.size()]);
    EXPECT_EQ(smallest(), Sizes{threshold});
    EXPECT_EQ(result().smallest().method(), pb::Smallest::BISECTION);
    EXPECT_LE(attempts.size(), 28U);
    for (const Sizes& sizes : attempts) EXPECT_TRUE(sizes[0] % 4 == 0 && sizes[0] >= 4 && sizes[0] <= 1'000'000);
  }
}

TEST_F(HuntTest, SeveralRangesAreMinimisedInTurn) {
  add_range("M", 1, 1000);
  add_range("N", 1, 1000);
  walk([](const Sizes& sizes) { return sizes[0] >= 7 && sizes[1] >= 300; });
  EXPECT_EQ(smallest(), (Sizes{7, 300}));
}

TEST_F(HuntTest, ARangeWhoseTaskNeverLoadsIsAnErrorAtItsFirstSize) {
  add_range("N", 1, 1'000'000);
  submit();
  EXPECT_EQ(drain(answer(pb::Job::TRANSLATE, outcome_of(make_problem(pb::ERROR, "NameError")))).size(), 3U);
  EXPECT_EQ(result().verdict(), pb::ERROR);
  EXPECT_EQ(result().problem().message(), "NameError (at N=1)");
}

TEST_F(HuntTest, WhenTimeRunsOutARangeReportsTheBestSoFar) {
  add_range("N", 1, 1'000'000);
  walk([&](const Sizes& sizes) {
    if (sizes[0] > 100) store.time += task.timeout_seconds();
    return sizes[0] > 100;
  });
  EXPECT_EQ(result().verdict(), pb::REFUTED);
  EXPECT_EQ(smallest(), Sizes{129});
  EXPECT_EQ(result().smallest().method(), pb::Smallest::BISECTION);
}

}  // namespace
}  // namespace lark
