# The agent worker with the built-in planner and the witness search.
lark_library(lark_agent_worker
  agent_worker.cpp
  builtin_agent.cpp
  search_jobs.cpp)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/search/CMakeLists.txt AND LARK_SEARCH)
  add_subdirectory(search)
  target_link_libraries(lark_agent_worker PUBLIC lark_search)
  target_compile_definitions(lark_agent_worker PRIVATE LARK_SEARCH)
endif()
