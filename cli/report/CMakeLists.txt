# The files of --report.
lark_library(lark_report)
