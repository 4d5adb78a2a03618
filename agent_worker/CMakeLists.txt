# The agent worker and the built-in planner.
lark_library(lark_agent_worker
  agent_worker.cpp
  builtin_agent.cpp)
