// A parsed command line, and what it runs.
#pragma once

#include <map>
#include <string>

#include "cli/generate.h"
#include "cli/keygen.h"
#include "cli/operate.h"
#include "cli/record/record.h"
#include "cli/scan/scan.h"
#include "cli/verify.h"

namespace lark {

constexpr int kErrorStatus = 2;

struct Invocation {
  std::string command;
  std::string config_file;
  std::map<std::string, std::string> flags;  // those of the option table, by key
  VerifyArguments verify;
  RunArguments run;
  GenerateArguments generate;
  ScanArguments scan;
  RecordArguments record;
  KeygenArguments keygen;
  std::string stored_results;  // of `report --from`
  bool markdown = false;
  std::string input;  // for the commands that the farm runs itself
  std::string output;
};

// Returns the exit status.
int run_command(Invocation invocation);

}  // namespace lark
