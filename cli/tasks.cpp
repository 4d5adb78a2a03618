// Walks folders, and tells tasks from suites and from helper modules.
#include "cli/tasks.h"

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include "cli/limits.h"
#include "cli/suite.h"
#include "common/problem.h"
#include "common/text.h"
#include "common/text_encoding.h"

namespace lark {
namespace {

bool is_yaml(const fs::path& file) {
  const std::string extension = lowercase(file.extension());
  return extension == ".yaml" || extension == ".yml";
}

// Of a file that is too large to be a task, only the first.
std::vector<std::string> lines_of(const fs::path& file) {
  std::error_code unreadable;
  std::string start(std::min<std::uintmax_t>(fs::file_size(file, unreadable), kLargestTaskFile), '\0');
  start.resize(std::ifstream(file).read(start.data(), static_cast<std::streamsize>(start.size())).gcount());
  start = as_utf8(start, file);
  std::ranges::replace(start, '\r', '\n');
  std::istringstream in(start);
  std::vector<std::string> lines;
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

// Whether a line of Python defines, assigns or imports a name at the top level. `keyword` is "def" or "class".
bool binds(std::string line, const std::string& keyword, const std::string& name) {
  line = line.substr(0, line.find('#'));
  std::ranges::replace(line, ',', ' ');
  const std::size_t imported = line.starts_with("from ") ? line.find(" import ") : std::string::npos;
  return line.starts_with(keyword + " " + name + "(") || line.starts_with(keyword + " " + name + ":") ||
         line.starts_with(name + " =") || line.starts_with(name + "=") ||
         (imported != std::string::npos && (line + " ").find(" " + name + " ", imported) != std::string::npos);
}

// One function is enough, so that a task with another missing is reported and not passed over.
bool looks_like_task(const fs::path& file) {
  return file.extension() == ".py" && std::ranges::any_of(lines_of(file), [](const std::string& line) {
           return binds(line, "def", "kernel") || binds(line, "def", "inputs") || binds(line, "def", "reference");
         });
}

bool looks_like_solution(const fs::path& file) {
  return file.extension() == ".py" &&
         std::ranges::any_of(lines_of(file), [](const std::string& line) { return binds(line, "class", "ModelNew"); });
}

bool looks_like_suite(const fs::path& file) {
  const auto lists_tasks = [](const std::string& line) {
    std::string key = line.substr(0, line.find(':'));
    std::erase_if(key, [](char c) { return c == '"' || c == '\''; });
    return line.find(':') != std::string::npos && !line.starts_with(' ') && lowercase(trim(key)) == "tasks";
  };
  return is_yaml(file) && std::ranges::any_of(lines_of(file), lists_tasks);
}

std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name.starts_with('_')) {
      entry.disable_recursion_pending();
    } else if (std::error_code broken_link; entry->is_regular_file(broken_link)) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

class Collector {
 public:
  Collector(const nlohmann::json& sizes, const fs::path& reference) : sizes_(sizes), reference_(reference) {}

  void add_path(const fs::path& path) {
    try {
      if (fs::is_directory(path)) return reference_.empty() ? add_folder(path) : add_solutions(path);
      if (!fs::exists(path)) throw InputError("no such file or folder", path);
      if (!reference_.empty() && path.extension() != ".py") {
        throw InputError("--reference takes solutions (.py); in a suite, give each task its `reference`", path);
      }
      if (is_yaml(path)) return add_suite(path);
      if (path.extension() != ".py") throw InputError("this is neither a task (.py) nor a suite (.yaml)", path);
      add_task(path, path.stem());
    } catch (const InputError& error) {
      add_bad_path(path, make_problem(pb::ERROR, error.what(), error.file, error.line));
    } catch (const fs::filesystem_error& error) {
      const std::string message = "cannot read it: " + error.code().message();
      add_bad_path(path, make_problem(pb::ERROR, message, path));
    }
  }

  std::vector<TaskEntry> tasks;

 private:
  TaskEntry& add_task(const fs::path& path, const std::string& name) {
    TaskEntry& task = tasks.emplace_back();
    task.name = name.empty() ? path.string() : name;
    task.path = path;
    task.reference = reference_;
    task.sizes = sizes_;
    return task;
  }

  void add_bad_path(const fs::path& path, const pb::Problem& problem) {
    TaskEntry& task = add_task(path, path.stem());
    task.result = result_of(problem);
    task.is_bad_path = true;
  }

  void add_suite(const fs::path& file) {
    for (TaskEntry& task : read_suite(file, sizes_, kMostTasks - std::min(kMostTasks, tasks.size())))
      tasks.push_back(std::move(task));
  }

  // A task that one of the folder's suites lists runs as that suite says, and not again by itself.
  void add_folder(const fs::path& folder) {
    const std::size_t before = tasks.size();
    const std::vector<fs::path> files = files_below(folder);
    for (const fs::path& file : files) {
      if (looks_like_suite(file)) add_path(file);
    }
    std::set<fs::path> listed;
    for (std::size_t i = before; i < tasks.size(); ++i) listed.insert(fs::weakly_canonical(tasks[i].path));
    for (const fs::path& file : files) {
      if (looks_like_task(file) && !listed.contains(fs::weakly_canonical(file))) {
        add_task(file, file.lexically_relative(folder).replace_extension());
      }
    }
    if (tasks.size() == before) throw InputError("this folder holds no task and no suite", folder);
  }

  void add_solutions(const fs::path& folder) {
    const std::size_t before = tasks.size();
    for (const fs::path& file : files_below(folder)) {
      if (looks_like_solution(file)) add_task(file, file.lexically_relative(folder).replace_extension());
    }
    if (tasks.size() == before) throw InputError("no file in this folder defines ModelNew", folder);
  }

  const nlohmann::json& sizes_;
  const fs::path& reference_;
};

}  // namespace

std::vector<TaskEntry> collect_tasks(const std::vector<std::string>& paths, const nlohmann::json& sizes,
                                     const fs::path& reference) {
  if (std::error_code unreadable; !reference.empty() && !fs::is_regular_file(reference, unreadable)) {
    throw InputError("--reference takes a problem's Python file, and there is no such file", reference);
  }
  Collector collector(sizes, reference);
  for (const std::string& path : paths) collector.add_path(path);
  return std::move(collector.tasks);
}

}  // namespace lark
