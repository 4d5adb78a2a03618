# `lark record`.
lark_library(lark_record)
target_link_libraries(lark_record PUBLIC lark_cli)
