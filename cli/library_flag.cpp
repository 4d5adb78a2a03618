// Libraries as the command line names them.
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/libraries.h"
#include "cli/nightly/git.h"
#include "common/text.h"

namespace lark {
namespace {

bool names_repository(const std::string& text) {
  const std::size_t scheme = text.find("://");
  return text.starts_with("git+") || text.starts_with("git@") || (scheme < text.find('=') && scheme < text.find('/'));
}

bool is_bare_repository(const fs::path& folder) {
  std::error_code unreadable;
  return fs::is_regular_file(folder / "HEAD", unreadable) && fs::is_directory(folder / "objects", unreadable) &&
         fs::is_directory(folder / "refs", unreadable);
}

// What was probably meant by a word that names no library.
std::string hint_for_library(const std::string& word) {
  std::error_code unreadable;
  if (fs::exists(word, unreadable)) return "; it is a file, so name the folder of its package";
  if (word.empty() || word.find_first_of("/\\.:@<>=~ ") != std::string::npos) return "";
  return fmt::format("; a release needs its version, as in {}==1.2.3", word);
}

// The ref follows the last `@` of the path, so that one in the host's part stays.
void read_repository(std::string text, Library& library) {
  if (text.starts_with("git+")) text.erase(0, 4);
  const std::size_t scheme = text.find("://");
  const std::size_t path = scheme != std::string::npos ? text.find('/', scheme + 3)
                           : is_git_url(text)          ? text.find(':')
                                                       : 0;
  std::error_code unreadable;
  if (const std::size_t at = text.rfind('@'); at != std::string::npos && at > path && !fs::exists(text, unreadable)) {
    library.ref = text.substr(at + 1);
    text.resize(at);
    if (library.ref.empty()) throw InputError("a branch, tag or commit must follow the `@`");
  }
  if (text.empty()) throw InputError("a repository's URL must follow `git+`");
  library.git = is_git_url(text) ? text : fs::weakly_canonical(fs::absolute(text)).string();
}

// Whether a library that was given with no name is meant for this one of several.
bool is_meant_for(const Library& given, const Library& old) {
  if (given.git.empty()) return folder_with_package(given.checkout, old).has_value();
  return as_package_name(repository_name(given.git)) == package_of(old) ||
         (!old.git.empty() && without_credentials(old.git) == without_credentials(given.git));
}

bool is_called(const Library& library, const std::string& name) {
  return library.name == name || package_of(library) == as_package_name(name);
}

Library in_place_of(const Library& old, Library given) {
  if (!given.pypi.empty() && !old.pypi.empty() && is_called(old, given.pypi)) {
    if (given.version == old.version) return old;
    given.pypi = old.pypi;
    given.like_sha256 = old.sha256.empty() ? old.like_sha256 : old.sha256;
  }
  given.name = old.name;
  given.package = package_of(old);
  given.flags = old.flags;
  given.sources = old.sources;
  if (!given.checkout.empty()) given.checkout = folder_with_package(given.checkout, old).value_or(given.checkout);
  return given;
}

Library parse_library_flag(const std::string& flag) try {
  return parse_library(flag);
} catch (const InputError& error) {
  throw InputError(fmt::format("--library: {}", error.what()));
}

}  // namespace

Library parse_library(const std::string& text) {
  Library library;
  std::string rest = text;
  std::error_code unreadable;
  const auto is_whole = [&] { return fs::exists(rest, unreadable) || names_repository(rest); };
  if (const std::size_t equals = rest.find('=');
      equals != std::string::npos && equals != rest.find("==") && !is_whole()) {
    library.name = trim(rest.substr(0, equals));
    rest.erase(0, equals + 1);
  }
  if (is_bare_repository(rest)) {
    library.git = fs::canonical(rest);
  } else if (fs::is_directory(rest, unreadable)) {
    library.checkout = fs::canonical(rest);
  } else if (names_repository(rest)) {
    read_repository(rest, library);
  } else if (const std::size_t equals = rest.find("=="); equals != std::string::npos) {
    library.pypi = trim(rest.substr(0, equals));
    library.version = trim(rest.substr(equals + 2));
    if (library.pypi.empty() || library.version.empty()) {
      throw InputError(fmt::format("a release is NAME==VERSION, not '{}'", rest));
    }
    if (library.name.empty()) library.name = library.pypi;
  } else {
    throw InputError(fmt::format("'{}' is not a folder, nor a release as NAME==VERSION, nor git+URL@REF{}",
                                 without_credentials(rest), hint_for_library(rest)));
  }
  return library;
}

void replace_library(const std::string& flag, std::vector<TaskEntry>& tasks) {
  const Library given = parse_library_flag(flag);
  std::set<std::string> names;
  for (const TaskEntry& task : tasks) {
    if (task.library && !task.library->name.empty()) names.insert(task.library->name);
  }
  bool used = false;
  const auto replace = [&](Library& library) {
    library = in_place_of(library, given);
    used = true;
  };
  for (TaskEntry& task : tasks) {
    if (!task.library && (given.name.empty() || names.empty())) {
      task.library = given;
      used = true;
    } else if (task.library && (!given.name.empty() ? is_called(*task.library, given.name)
                                                    : names.size() <= 1 || is_meant_for(given, *task.library))) {
      replace(*task.library);
    }
    for (Library& required : task.required) {
      if (!given.name.empty() && is_called(required, given.name)) replace(required);
    }
  }
  if (used) return;
  if (!given.name.empty()) {
    throw InputError("--library: " + unknown_word("library", given.name, {names.begin(), names.end()}));
  }
  throw InputError(fmt::format("--library: '{}' {} none of the packages {}; say which it replaces, as NAME={}",
                               without_credentials(flag), given.git.empty() ? "holds" : "is named for",
                               fmt::join(names, ", "), given.git.empty() ? "PATH" : "git+URL"));
}

}  // namespace lark
