# Judging a run's results against waivers and earlier runs, and libraries from git.
lark_library(lark_nightly)
# For cli/sizes.h. CMake resolves a cycle of static libraries.
target_link_libraries(lark_nightly PRIVATE lark_cli)
