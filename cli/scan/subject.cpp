// Decides which files of a result are the library's.
#include "cli/scan/subject.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/file_kinds.h"
#include "cli/libraries.h"
#include "cli/nightly/git.h"
#include "common/bundle.h"
#include "common/text.h"

namespace lark::scan {
namespace {

bool is_project(const fs::path& folder) {
  return !is_catch_all(folder) &&
         std::ranges::any_of(std::array{".git", "CMakeLists.txt", "pyproject.toml", "setup.py"}, [&](const char* name) {
           std::error_code unreadable;
           return fs::exists(folder / name, unreadable);
         });
}

// What lies beside a package or a src/ is the library's only if it is one project.
fs::path scope_of(const Library& library, const fs::path& top) {
  const fs::path checkout = library.checkout.empty() ? top : fs::canonical(library.checkout);
  fs::path scope = is_within(checkout, top) && !is_project(top) ? checkout : top;
  if (!is_catch_all(scope)) return scope;
  if (const std::string package = package_of(library); !package.empty() && fs::is_directory(scope / package))
    return scope / package;
  throw InputError(fmt::format("a library cannot be all of {}; name the folder of its package", scope.string()));
}

}  // namespace

Subject::Subject(const Library& library, const fs::path& root)
    : library(library), top(fs::canonical(top_of_library(root))), scope(scope_of(library, top)), name(library.name) {
  if (name.empty()) name = library.git.empty() ? scope.filename().string() : repository_name(library.git);
}

Tally Subject::tally(const Config& config) const {
  return {top, inventory_of(top, scope, config.cache_dir, !library.pypi.empty())};
}

std::string Subject::source_by_path(const Json& place) const {
  const std::string source = source_below(top, text_at(place, "file"));
  return is_within(top / source, scope) ? source : "";
}

bool Subject::is_launched_by(const Json& results) const {
  return std::ranges::any_of(results, [&](const Json& result) {
    return std::ranges::any_of(result.at("launches"),
                               [&](const Json& launch) { return !source_by_path(launch).empty(); });
  });
}

void Subject::add_run(Tally& tally, const Json& results) const {
  for (const Json& result : results) tally.exclude_task(text_at(result, "path"));
  for (const Json& result : results) tally.add(result, [&](const Json& place) { return source_by_path(place); });
}

std::vector<Json> Subject::add_saved(Tally& tally, const Json& results) const {
  const auto name_in = [](const Json& result) { return result.value("/library/name"_json_pointer, Json()); };
  // A checkout may have no name, or another than the suite gave it.
  const bool is_named = std::ranges::any_of(results, [&](const Json& result) { return name_in(result) == name; });
  for (const Json& result : results) tally.exclude_task(text_at(result, "path"));
  std::vector<Json> libraries;
  for (const Json& result : results) {
    const bool is_ours = !is_named || name_in(result) == name;
    const bool counts = tally.add(result, [&](const Json& place) {
      const Json source = place.value("source", Json());
      if (fs::path(text_at(place, "file")) == fs::path(text_at(result, "path")).lexically_normal())
        return std::string();
      return is_ours && source.is_string() ? source.get<std::string>() : source_by_path(place);
    });
    const Json used = result.value("library", Json());
    if (counts && is_ours && used.is_object() && std::ranges::count(libraries, used) == 0) libraries.push_back(used);
  }
  return libraries;
}

}  // namespace lark::scan
