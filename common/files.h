// Whole files, descriptors that close themselves, and folders that remove themselves.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace lark {

namespace fs = std::filesystem;

// Both throw std::system_error.
std::string read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view data);

// Removes a folder with all that it holds, read-only subfolders too. Never throws.
void remove_folder(const fs::path& path);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return number_; }
  void close();

 private:
  int number_;
};

// Neither end survives an exec.
struct Pipe {
  Pipe();
  Descriptor reader;
  Descriptor writer;
};

// A new folder that only this user can enter.
class TempFolder {
 public:
  explicit TempFolder(const fs::path& parent = fs::temp_directory_path());
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() { remove_folder(path_); }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace lark
