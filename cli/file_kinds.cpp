// Lists of suffixes and words.
#include "cli/file_kinds.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>

#include "common/bundle.h"
#include "common/text.h"

namespace lark {
namespace {

FileKind kind_of_suffix(const std::string& name) {
  static const std::map<std::string, FileKind> kinds = [] {
    std::map<std::string, FileKind> table = {{"py", FileKind::kPython}};
    for (const char* suffix : {"cu",  "cuh", "c",   "cc",  "cpp", "cxx", "h",   "hh",  "hpp",   "hxx",
                               "inc", "inl", "ipp", "tpp", "tcc", "def", "hip", "ptx", "jinja", "j2"}) {
      table[suffix] = FileKind::kCpp;
    }
    for (const char* suffix : {"npy", "npz", "pt", "pth", "safetensors", "bin", "dat", "pkl"})
      table[suffix] = FileKind::kArray;
    for (const char* suffix : {"json", "jsonl", "csv", "tsv", "txt"}) table[suffix] = FileKind::kText;
    return table;
  }();
  const std::size_t dot = name.rfind('.');
  const auto found = dot == std::string::npos ? kinds.end() : kinds.find(lowercase(name.substr(dot + 1)));
  return found == kinds.end() ? FileKind::kOther : found->second;
}

bool has_word(const std::string& name, const std::set<std::string>& words) {
  std::string word;
  for (const char c : lowercase(name) + ".") {
    if (std::isalpha(static_cast<unsigned char>(c)) != 0) {
      word += c;
    } else if (words.contains(std::exchange(word, ""))) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool is_private_name(const std::string& name, Owner owner) {
  static const std::set<std::string> always = {"secret",      "secrets",  "credential",
                                               "credentials", "password", "passwords"};
  // Kernels have keys and tokens too, so these count only outside sources and arrays.
  static const std::set<std::string> in_data = {"apikey", "auth", "pem", "env", "rsa", "passwd"};
  static const std::set<std::string> in_users_data = {"key", "keys", "token"};
  if (name.starts_with('.') || has_word(name, always)) return true;
  const FileKind kind = kind_of_suffix(name);
  return (kind == FileKind::kText || (kind == FileKind::kOther && name.find('.') != std::string::npos)) &&
         (has_word(name, in_data) || (owner == Owner::kUser && has_word(name, in_users_data)));
}

bool is_private_path(const fs::path& path, const std::vector<fs::path>& starts, const fs::path& cache, Owner owner) {
  for (fs::path up = path; up.has_relative_path() && up != cache; up = up.parent_path()) {
    if (std::ranges::any_of(starts, [&](const fs::path& start) { return is_within(start, up); })) return false;
    if (is_private_name(up.filename(), owner)) return true;
  }
  return false;
}

FileKind kind_of_file(const std::string& name, Owner owner) {
  return is_private_name(name, owner) ? FileKind::kOther : kind_of_suffix(name);
}

bool holds_secret(const fs::path& file, FileKind kind) {
  if (kind != FileKind::kText && kind != FileKind::kOther) return false;
  constexpr std::streamsize kExamined = 1 << 16;
  std::string text(kExamined, '\0');
  text.resize(std::ifstream(file).read(text.data(), kExamined).gcount());
  text = lowercase(std::move(text));
  std::ranges::replace_if(text, [](char c) { return c == '-' || c == ' '; }, '_');
  return std::ranges::any_of(
      std::initializer_list<const char*>{"secret", "password", "private_key", "api_key", "apikey", "access_token"},
      [&](const char* word) { return text.find(word) != std::string::npos; });
}

const std::set<fs::path>& catch_all_folders() {
  static const std::set<fs::path> known = [] {
    std::set<fs::path> folders = {"/", "/home", "/root", "/tmp", "/var", "/var/tmp", "/dev/shm", "/etc", "/usr"};
    for (const char* variable : {"HOME", "TMPDIR"}) {
      std::error_code missing;
      if (const char* value = std::getenv(variable)) folders.insert(fs::canonical(value, missing));
    }
    return folders;
  }();
  return known;
}

bool is_catch_all(const fs::path& folder) {
  return catch_all_folders().contains(folder) || folder.parent_path() == "/home" ||
         folder.filename() == "site-packages" || folder.filename() == "dist-packages";
}

}  // namespace lark
