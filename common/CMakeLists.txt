# What all of the farm's processes share: protocol, transport, options and subprocesses.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/common/protocol.pb.cc ${generated}/common/protocol.pb.h
  COMMAND protobuf::protoc --cpp_out=${generated} -I${PROJECT_SOURCE_DIR} common/protocol.proto
  DEPENDS protocol.proto
  VERBATIM)
add_custom_target(lark_protocol_sources DEPENDS ${generated}/common/protocol.pb.h)

add_library(lark_protocol STATIC ${generated}/common/protocol.pb.cc)
add_dependencies(lark_protocol lark_protocol_sources)
target_include_directories(lark_protocol SYSTEM PUBLIC ${generated})
target_link_libraries(lark_protocol PUBLIC protobuf::libprotobuf-lite)

lark_library(lark_common
  channel.cpp
  config.cpp
  files.cpp
  hash.cpp
  process.cpp
  process_tree.cpp
  signals.cpp
  text.cpp
  worker.cpp
  workspace.cpp
  yaml.cpp)
target_compile_definitions(lark_common PUBLIC LARK_VERSION="${PROJECT_VERSION}")
target_link_libraries(lark_common PUBLIC
  lark_protocol cppzmq fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto spdlog::spdlog Threads::Threads yaml-cpp::yaml-cpp)
