# `lark scan`, and the coverage in a report.
lark_library(lark_scan)
target_link_libraries(lark_scan PUBLIC lark_cli)
