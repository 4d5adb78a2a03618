// Which whole results the coordinator reuses, and which proofs outlive their places.
#include "coordinator/moved_places.h"
#include "lean_worker/placeless.h"
#include "tests/farm/scripted_farm.h"

namespace lark {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class ReuseTest : public ScriptedFarm {
 protected:
  ReuseTest() {
    environment = "packages";
    task.mutable_files()->set_own("files");
    task.set_search_seconds(10);
  }

  // Whether the task needs no job at all.
  bool is_reused(const Script& script = {}) {
    submit();
    const bool has_jobs = !drain(script).empty();
    EXPECT_TRUE(has_jobs || (result().cached() && result().jobs().empty()));
    return !has_jobs;
  }

  bool is_kept(const Script& script) {
    task.mutable_files()->set_own(run);
    EXPECT_FALSE(is_reused(script));
    const pb::Result first = result();
    const bool is_kept = is_reused(script);
    EXPECT_EQ(result().verdict(), first.verdict());
    return is_kept;
  }

  static Script both(const Script& first, const Script& second) {
    return [=](const pb::Assignment& assignment, pb::Outcome& outcome) {
      first(assignment, outcome);
      second(assignment, outcome);
    };
  }

  static Script capture_says(pb::Verdict verdict) {
    return
        [=](const pb::Assignment&, pb::Outcome& outcome) { *outcome.mutable_problem() = make_problem(verdict, "no"); };
  }

  const Script unproved = answer(pb::Job::SEGMENT, failed_obligation());
  const pb::Outcome time_out = outcome_of(make_problem(pb::UNKNOWN, "timeout"));
};

TEST_F(ReuseTest, AnyChangeToTheTaskOrTheWorkerIsAMiss) {
  const std::vector<std::function<void()>> changes = {
      [] {},
      [&] { task.mutable_files()->set_own("edited"); },
      [&] { task.mutable_files()->add_trees()->set_release("a release"); },
      [&] { task.mutable_files()->mutable_trees(0)->set_contents("edited"); },
      [&] { task.mutable_files()->add_withheld_variables("NAME"); },
      [&] { task.set_sizes_json("{}"); },
      [&] { task.set_device("a100"); },
      [&] { (*task.mutable_env())["NAME"] = "1"; },
      [&] { task.set_memory_mib(100); },
      [&] { task.set_require_kernel(true); },
      [&] { task.mutable_agents()->mutable_proof_file()->set_path("task.proofs"); },
      [&] { environment = "other packages"; },
      [&] { toolchain = "another toolchain"; }};
  for (const auto& change : changes) {
    change();
    store.time += 60;  // a farm that has just started takes no other toolchain
    EXPECT_FALSE(is_reused());
    EXPECT_TRUE(is_reused());
    EXPECT_EQ(result().verdict(), pb::PROVED);
  }
}

TEST_F(ReuseTest, NoCacheReadsNothingAndStillWrites) {
  task.set_no_cache(true);
  EXPECT_FALSE(is_reused());
  EXPECT_FALSE(is_reused());
  task.set_no_cache(false);
  EXPECT_TRUE(is_reused());
}

TEST_F(ReuseTest, NothingIsKeptWithoutASandboxOrForACertificate) {
  task.set_wants_certificate(true);
  EXPECT_FALSE(is_kept({}));
  task.set_wants_certificate(false);
  environment.clear();
  store.time += 60;
  EXPECT_FALSE(is_kept({}));
}

TEST_F(ReuseTest, OnlyWhatAnotherRunWouldRepeatIsKept) {
  pb::Outcome finding;
  finding.mutable_replay()->add_findings();
  const Script refuted = both(unproved, answer(pb::Job::REPLAY, finding));
  EXPECT_FALSE(is_kept(answer(pb::Job::SEGMENT, time_out)));
  EXPECT_FALSE(is_kept(answer(pb::Job::TRANSLATE, time_out)));
  EXPECT_FALSE(is_kept(capture_says(pb::ERROR)));
  EXPECT_TRUE(is_kept(capture_says(pb::UNSUPPORTED)));
  texts = {"b"};
  EXPECT_FALSE(is_kept(both(unproved, answer(pb::Job::REPLAY, time_out))));
  EXPECT_TRUE(is_kept(unproved));
  texts = {"c"};
  EXPECT_FALSE(is_kept(both(refuted, answer(pb::Job::REPRODUCE, time_out))));
  EXPECT_TRUE(is_kept(refuted));
  EXPECT_EQ(result().refutation().findings(0).reproducer(), "a reproducer");
}

TEST_F(ReuseTest, AnOpenResultIsNotKeptAfterALostJobOrASearchThatRanOutOfTime) {
  pb::Outcome lost;
  lost.set_fault("the worker died");
  EXPECT_FALSE(is_kept(answer(pb::Job::SEGMENT, lost)));

  has_open_integers = true;
  pb::Outcome no_rule = outcome_of(make_problem(pb::UNKNOWN, "no rule"));
  no_rule.mutable_problem()->set_repeatable(true);
  for (const double seconds : {10, 1}) {
    pb::Outcome searched;
    searched.mutable_candidates();
    searched.set_seconds(seconds);
    EXPECT_EQ(is_kept(both(answer(pb::Job::GOALS, no_rule), answer(pb::Job::SEARCH, searched))), seconds == 1);
  }
}

TEST_F(ReuseTest, AModelGetsItsTurnAtWhatStayedOpenWithoutOne) {
  task.mutable_agents()->set_prover(pb::AgentOptions::AUTO);
  EXPECT_TRUE(is_kept(unproved));
  take("agent with a model");
  submit();
  EXPECT_TRUE(take("lean"));
}

TEST_F(ReuseTest, AWorkerComparesAChangedCheckoutWithAllThatWasOpened) {
  add_range("N", 1, 2);
  has_rules = true;
  pb::Tree& checkout = *task.mutable_files()->add_trees();
  checkout.set_path("/checkout");
  checkout.set_bundle("first night");
  EXPECT_FALSE(is_reused([](const pb::Assignment& assignment, pb::Outcome& outcome) {
    if (!outcome.has_reads()) return;
    outcome.mutable_reads()->set_listing("names");
    (*outcome.mutable_reads()->mutable_files())[assignment.job().has_point() ? "at a point" : "whole"] = "hash";
  }));

  checkout.set_bundle("second night");
  submit();
  EXPECT_THAT(drain([](const pb::Assignment& assignment, pb::Outcome& outcome) {
                EXPECT_EQ(assignment.earlier_reads().files_size(), 2);
                outcome.set_is_unchanged(true);
              }),
              ElementsAre("translate"));
  EXPECT_EQ(result().verdict(), pb::PROVED);
  EXPECT_THAT(result().jobs(), IsEmpty());
  EXPECT_TRUE(is_reused());

  // This capture does not know what it opened, so it must not leave an entry that says nothing was.
  task.set_device("a100");
  EXPECT_FALSE(is_reused());
  checkout.set_bundle("third night");
  submit();
  EXPECT_FALSE(take("lean")->has_earlier_reads());
}

TEST_F(ReuseTest, AWorkerThatComparesUnaskedEndsTheTask) {
  submit();
  EXPECT_THAT(drain([](const pb::Assignment&, pb::Outcome& outcome) { outcome.set_is_unchanged(true); }),
              ElementsAre("translate"));
  EXPECT_EQ(result().verdict(), pb::UNKNOWN);
}

pb::Variant numbered(const std::string& text) {
  pb::Variant variant;
  number_places(text, variant);
  return variant;
}

TEST(PlacelessTest, OnlyPlacesAndTheLinesInNamesAreLeftOut) {
  const std::string text = R"x((op ("/a/k.py" 7) add ("/a/k.py" 9) ("made at k.py:3" 4) ("/a/k.py" 7)))x";
  const std::string hash = numbered(text).placeless();
  EXPECT_EQ(
      hash,
      numbered(R"x((op ("/b\"/k.py" 10) add ("/b/j.py" 2) ("made at k.py:14" 4) ("/b\"/k.py" 10)))x").placeless());
  for (const char* other : {R"x((op ("/a/k.py" 7) sub ("/a/k.py" 9) ("made at k.py:3" 4) ("/a/k.py" 7)))x",
                            R"x((op ("/a/k.py" 7) add ("/a/k.py" 9) ("made at k.py:3" 5) ("/a/k.py" 7)))x",
                            R"x((op ("/a/k.py" 7) add ("/a/k.py" 9) ("made at k.py:3" 4) ("/a/k.py" 9)))x"}) {
    EXPECT_NE(hash, numbered(other).placeless()) << other;
  }
}

TEST(PlacelessTest, WhatOnlyLooksLikeAPlaceCounts) {
  for (const std::string_view form : {R"x(("neg" #))x", R"x(("/a" # 1))x", R"x((a "/a" #))x", R"x(("x\"(\"/a" #))x",
                                      R"x(("a:#"))x", "\"open\n(\"/a\" #)", "(\"/a\nb\" #)"}) {
    const auto with = [&](char digit) {
      std::string text(form);
      std::ranges::replace(text, '#', digit);
      return numbered(text).placeless();
    };
    EXPECT_NE(with('1'), with('2')) << form;
  }
}

TEST(PlacelessTest, ASentenceGetsTheNewPlaces) {
  const pb::Variant before = numbered(R"x(("/k.py" 1) ("/k.py" 12) ("/k.py" 2))x");
  const pb::Variant after = numbered(R"x(("/k.py" 2) ("/n\"ew.py" 13) ("/k.py" 3))x");
  EXPECT_EQ(with_moved_places("at /k.py:12, (/k.py:1) and /k.py:2", before.places(), after.places()),
            "at /n\"ew.py:13, (/k.py:2) and /k.py:3");
}

}  // namespace
}  // namespace lark
