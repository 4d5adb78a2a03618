// Holds k8s/ to the table of options. tests/long/test_kubernetes.py puts it before a real API server.
#include <gtest/gtest.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/address.h"
#include "common/config.h"

namespace lark::manifests_test {
namespace {

// By the lark command that they run.
std::map<std::string, YAML::Node> pods() {
  std::map<std::string, YAML::Node> found;
  for (const fs::path& file : fs::directory_iterator(load_config().home / "k8s")) {
    if (file.extension() != ".yaml") continue;
    for (const YAML::Node& object : YAML::LoadAllFromFile(file)) {
      const auto kind = object["kind"].as<std::string>();
      if (kind != "Deployment" && kind != "CronJob") continue;
      const YAML::Node pod = (kind == "CronJob" ? object["spec"]["jobTemplate"] : object)["spec"]["template"]["spec"];
      found.emplace(pod["containers"][0]["args"][0].as<std::string>(), pod);
    }
  }
  return found;
}

const std::map<std::string, Commands> kCommands = {
    {"coordinator", kCoordinator}, {"agent-worker", kAgentWorker}, {"lean-worker", kLeanWorker}, {"verify", kVerify}};

const std::vector<std::string> kOnlyFlagsOfVerify = {"--baseline", "--library", "--report"};

// Fails the test for a flag, variable or path that the command would not take.
Config config_of(const std::string& command, const YAML::Node& container) {
  const auto find = [&](const std::string& name, std::string (Option::*name_of)() const) {
    const auto found = std::ranges::find(options(), name, name_of);
    if (found == options().end() || (found->commands & kCommands.at(command)) == 0) {
      throw std::runtime_error(command + " has no option " + name);
    }
    return *found;
  };
  for (const auto& variable : container["env"]) find(variable["name"].as<std::string>(), &Option::variable);
  Config config = load_config();
  for (const auto& word : container["args"].as<std::vector<std::string>>()) {
    if (command == "verify" && std::ranges::count(kOnlyFlagsOfVerify, word.substr(0, word.find('='))) > 0) continue;
    if (word.starts_with("--")) {
      const Option option = find(word.substr(0, word.find('=')), &Option::flag);
      EXPECT_FALSE(option.is_secret) << word;
      option.set(config, word.substr(word.find('=') + 1));
    } else if (word != command) {
      EXPECT_TRUE(fs::exists(config.home / word)) << word;
    }
  }
  return config;
}

TEST(Manifests, UseRealOptionsThatAgreeWithThePods) {
  ASSERT_EQ(pods().size(), kCommands.size());
  const Config served = config_of("coordinator", pods().at("coordinator")["containers"][0]);
  const auto port_of = [](const std::string& address) { return address.substr(address.rfind(':') + 1); };
  for (const auto& [command, pod] : pods()) {
    SCOPED_TRACE(command);
    const YAML::Node container = pod["containers"][0];
    const Config config = config_of(command, container);
    EXPECT_FALSE(config.no_sandbox);
    std::map<std::string, std::string> ports;
    for (const auto& port : container["ports"]) ports[port["name"].Scalar()] = port["containerPort"].Scalar();
    EXPECT_EQ(port_of(config.metrics), ports["metrics"]);
    if (command == "coordinator") {
      EXPECT_EQ(port_of(config.listen), ports["farm"]);
    } else {
      EXPECT_EQ(port_of(Address::parse(config.coordinator).endpoint), port_of(served.listen));
    }
    if (command.ends_with("-worker")) {
      EXPECT_GT(pod["terminationGracePeriodSeconds"].as<double>(), config.drain);
    }
  }
}

TEST(Manifests, TheNightlyRunFitsTheLeanWorkers) {
  const YAML::Node worker = pods().at("lean-worker")["containers"][0];
  const std::int64_t offered = config_of("lean-worker", worker).worker_memory;
  EXPECT_LE(config_of("verify", pods().at("verify")["containers"][0]).memory_limit, offered);
  const std::string limit = worker["resources"]["limits"]["memory"].Scalar();
  ASSERT_TRUE(limit.ends_with("Gi"));
  EXPECT_GT(std::stoi(limit) << 10, offered);
}

TEST(Manifests, EachPodHasOnlyItsOwnSecrets) {
  using Secrets = std::map<std::string, std::set<std::string>>;
  Secrets found;
  for (const auto& [command, pod] : pods()) {
    const YAML::Node container = pod["containers"][0];
    for (const auto& volume : pod["volumes"]) {
      if (volume["secret"]) found[command].insert(volume["secret"]["secretName"].Scalar());
    }
    for (const auto& variable : container["env"]) {
      if (variable["valueFrom"]) found[command].insert(variable["valueFrom"]["secretKeyRef"]["name"].Scalar());
    }
    for (const auto& source : container["envFrom"]) EXPECT_FALSE(source["secretRef"]) << command;
  }
  const Secrets wanted = {{"coordinator", {"coordinator-key", "redis"}},
                          {"agent-worker", {"agent-key", "model"}},
                          {"lean-worker", {"lean-key"}},
                          {"verify", {"client-key"}}};
  EXPECT_EQ(found, wanted);
}

}  // namespace
}  // namespace lark::manifests_test
