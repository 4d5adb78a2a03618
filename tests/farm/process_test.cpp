// Subprocesses under limits.
#include "common/process.h"

#include <gmock/gmock.h>

#include <csignal>

namespace lark {
namespace {

Command shell(const std::string& script) { return {{"sh", "-c", script}}; }

TEST(ProcessTest, GivesOutputErrorsAndStatus) {
  Command command = shell("echo $GREETING; pwd; echo trouble >&2; exit 3");
  command.env["GREETING"] = "hello";
  command.folder = "/";
  const Finished finished = run_limited(command, {});
  EXPECT_EQ(finished.output, "hello\n/\n");
  EXPECT_FALSE(finished.succeeded());
  EXPECT_EQ(finished.explain(), "exited with status 3: trouble");
}

TEST(ProcessTest, NamesAMissingProgram) {
  EXPECT_THAT([] { run_limited({{"no-such-program"}}, {}); },
              testing::ThrowsMessage<std::system_error>(testing::HasSubstr("cannot start no-such-program")));
}

TEST(ProcessTest, StopsEndlessOutputAtTheTimeLimitAndKeepsOnlyItsEnd) {
  const Finished finished = run_limited(shell("yes >&2"), {.seconds = 0.2});
  EXPECT_EQ(finished.reason, Finished::Reason::kTime);
  EXPECT_LE(finished.errors.size(), 16U << 10);
}

TEST(ProcessTest, CountsTheMemoryOfGrandchildren) {
  const Command hog = shell("python -c 'import time; held = b\"x\" * (200 << 20); time.sleep(600)'; true");
  EXPECT_EQ(run_limited(hog, {.seconds = 300, .resident_bytes = 100 << 20}).reason, Finished::Reason::kMemory);
}

TEST(ProcessTest, DoesNotCountAddressSpace) {
  const Command mapper{{"python", "-c", "import mmap, time; held = mmap.mmap(-1, 1 << 30); time.sleep(0.3)"}};
  EXPECT_TRUE(run_limited(mapper, {.resident_bytes = 100 << 20}).succeeded());
}

TEST(ProcessTest, CanBeCancelled) {
  EXPECT_EQ(run_limited(shell("sleep 600"), {.cancelled = [] { return true; }}).reason, Finished::Reason::kCancelled);
}

TEST(ProcessTest, LeavesNoDetachedGrandchild) {
  const Finished finished = run_limited(shell("setsid sleep 600 & echo $!"), {});
  ASSERT_TRUE(finished.succeeded());
  EXPECT_EQ(kill(std::stoi(finished.output), 0), -1);
}

// Runs each line as a command, and answers with its own process id.
Command shell_server() { return shell("while read -r line; do eval \"$line\"; echo $$; done"); }

TEST(LineServerTest, StaysUpBetweenRequestsAndOtherCommands) {
  LineServer server(shell_server());
  const std::string id = server.ask("true", {}).output;
  EXPECT_TRUE(run_limited(shell("true"), {}).succeeded());
  const Finished second = server.ask("echo noise >&2", {});
  EXPECT_EQ(second.output, id);
  EXPECT_EQ(second.errors, "noise\n");
}

TEST(LineServerTest, StartsAgainAfterALimitOrACrash) {
  LineServer server(shell_server());
  const pid_t first = std::stoi(server.ask("true", {}).output);
  EXPECT_EQ(server.ask("sleep 600", {.seconds = 0.1}).reason, Finished::Reason::kTime);
  EXPECT_EQ(kill(first, 0), -1);
  EXPECT_EQ(server.ask("exit 4", {}).explain(), "exited with status 4");
  EXPECT_FALSE(server.running());
  EXPECT_NE(std::stoi(server.ask("true", {}).output), first);
}

TEST(LineServerTest, ARequestLeavesNoDetachedProcess) {
  LineServer server(shell_server());
  const Finished finished = server.ask("(setsid sleep 600 & echo $! >&2)", {});
  EXPECT_EQ(kill(std::stoi(finished.errors), 0), -1);
  EXPECT_TRUE(server.running());
}

}  // namespace
}  // namespace lark
