// Our Lean programs, and a version that stands for everything that their answers depend on.
#pragma once

#include <string>

#include "common/config.h"
#include "common/files.h"

namespace lark {

class Toolchain {
 public:
  // `build` is Lake's build folder, and `home` the checkout of LARK.
  explicit Toolchain(fs::path build, fs::path home = load_config().home)
      : build_(std::move(build)), home_(std::move(home)) {}

  fs::path checker() const { return build_ / "bin/lark-check"; }
  fs::path gate() const { return build_ / "bin/lark-gate"; }
  fs::path refuter() const { return build_ / "bin/lark-refute"; }
  fs::path reasoner() const { return build_ / "bin/lark-reason"; }
  fs::path library() const { return build_ / "lib/lean"; }
  // The conda environment.
  static fs::path prefix();
  // It is built beside this executable.
  static fs::path llvm_reader() { return fs::read_symlink("/proc/self/exe").replace_filename("lark-llvm"); }

  // A version, as in common/version.h. Its parts are Lean's and the compilers' releases, `semantics` (our compiled Lean
  // modules), `checker` (the four programs), `capture` (python/) and `program`. Files are hashed again only if a size
  // or time has changed, so asking is cheap. Throws if one is missing.
  std::string identity();

 private:
  fs::path build_;
  fs::path home_;
  std::string first_llvm_reader_;
  std::string stamps_;
  std::string identity_;
};

}  // namespace lark
