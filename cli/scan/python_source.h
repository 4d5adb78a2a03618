// Finds the GPU functions in Python text, and the uses that tell a kernel from a device function.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "cli/scan/definition.h"

namespace lark::scan {

struct JitFunction {
  Definition definition;
  std::string identifier;
  bool returns_value = false;
};

struct NameUses {
  std::unordered_set<std::string> on_device;  // in Triton or Gluon code
  std::unordered_set<std::string> on_host;

  void merge(NameUses& other) {
    on_device.merge(other.on_device);
    on_host.merge(other.on_host);
  }
};

struct PythonFile {
  std::vector<JitFunction> functions;  // in Triton and Gluon, which spell kernels and device functions alike
  Definitions others;                  // kernels in other languages, CUDA in strings included
  NameUses own;                        // of its own functions
  NameUses imported;                   // of what it imports, by the names that other files give them
};

PythonFile read_python(std::string_view text);

// `imported` is merged over the library. A function that nothing uses is a kernel, unless it returns a value.
bool is_kernel(const JitFunction& function, const NameUses& own, const NameUses& imported);

}  // namespace lark::scan
