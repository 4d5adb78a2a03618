// Small results documents, and a folder to write in.
#pragma once

#include <gmock/gmock.h>

#include "cli/nightly/judge.h"
#include "cli/nightly/waivers.h"
#include "tests/farm/input_error.h"

namespace lark {

// `changes` is JSON, merged into the result.
inline Document result_named(const std::string& name, const std::string& verdict, const std::string& changes = "{}") {
  Document result = {{"id", name},
                     {"name", name},
                     {"path", name + ".py"},
                     {"verdict", verdict},
                     {"sizes", Document::object()},
                     {"findings", Document::array()},
                     {"jobs", {1}}};
  result.merge_patch(Document::parse(changes));
  return result;
}

// The findings' ids are 16 times each of the digits.
inline Document refuted_by(const std::string& name, const std::string& digits) {
  Document result = result_named(name, "refuted");
  for (const char digit : digits) {
    result["findings"].push_back({{"id", std::string(16, digit)},
                                  {"kind", digit == 'a' ? "data-race" : "wrong-value"},
                                  {"file", "lib/k.py"},
                                  {"line", digit},
                                  {"message", std::string("at k.py:7 ") + digit}});
  }
  return result;
}

inline Document document_of(const std::vector<Document>& results) {
  return {{"schema", 1}, {"results", results}, {"run", {{"started", "then"}}}};
}

class FolderTest : public testing::Test {
 protected:
  fs::path put(const std::string& name, const std::string& text) const {
    fs::path file = root / name;
    fs::create_directories(file.parent_path());
    write_file(file, text);
    return file;
  }

  TempFolder folder;
  fs::path root = folder.path();
};

}  // namespace lark
