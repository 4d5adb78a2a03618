// Names and writes reproducers.
#include "cli/reproducers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iostream>

#include "cli/result_view.h"
#include "common/text.h"

namespace lark {

void prepare_reproducer_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError("cannot create the folder for reproducers: " + error.message(), folder);
}

void write_reproducers(const std::vector<TaskEntry>& tasks, const fs::path& folder) {
  std::map<std::string, int> uses;
  for (const TaskEntry& task : tasks) {
    for (const pb::Finding& finding : task.result->refutation().findings()) {
      std::string name = task.name + "-" + nlohmann::json::parse(finding.json()).value("kind", "");
      if (finding.reproducer().empty()) {
        std::cerr << fmt::format("lark: {} has no reproducer\n", printable(name));
        continue;
      }
      std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
      const int use = ++uses[name];
      const fs::path file = folder / (use == 1 ? name + ".py" : fmt::format("{}.{}.py", name, use));
      write_file(file, finding.reproducer());
      fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
      std::cerr << fmt::format("lark: wrote {}\n", file.string());
    }
  }
}

}  // namespace lark
