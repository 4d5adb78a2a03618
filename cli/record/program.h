// The recorded program. It gets our terminal, and the environment from which `./lark` was called.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "common/files.h"

namespace lark::record {

class Program {
 public:
  // Chooses the Python that the name `python` stands for, and keeps links to it in the folder.
  Program(const fs::path& folder, const std::function<void(const std::string&)>& note);

  // The environment of LARK's own Python.
  const fs::path& own_prefix() const { return own_prefix_; }
  void set(const std::string& name, const std::string& value) { env_[name] = value; }
  void put_first(const std::string& name, const fs::path& folder);

  // Returns its exit status, or 128 and the signal that ended it. Throws InputError if it cannot start.
  int run(const std::vector<std::string>& command) const;

 private:
  fs::path find(const std::string& name) const;
  bool callers_python_has_triton() const;

  std::map<std::string, std::string> env_;
  fs::path own_prefix_;
};

}  // namespace lark::record
