// Lets tests assert the whole text of an error, as the user sees it.
#pragma once

#include <string>

#include "common/files.h"
#include "common/text.h"

namespace lark {

// "file:line: message", with the file's name alone.
template <typename Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return located(fs::path(error.file).filename(), error.line, error.what());
  }
  return "no error";
}

}  // namespace lark
