// `lark agent-worker`: answers plan jobs with an agent.
#pragma once

#include "common/config.h"

namespace lark {

void run_agent_worker(const Config& config);

}  // namespace lark
