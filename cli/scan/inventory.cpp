// Walks a library, and hands each source to its scanner.
#include "cli/scan/inventory.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "cli/file_changes.h"
#include "cli/library_files.h"
#include "cli/scan/cuda_source.h"
#include "cli/scan/python_source.h"
#include "common/bundle.h"
#include "common/hash.h"
#include "common/text.h"
#include "common/version.h"

namespace lark::scan {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Span, first, last)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Kernel, name, language, line, spans, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Unreadable, line, reason, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inventory, kernels, left_out, unreadable, device_functions)

namespace {

constexpr int kStoredFormat = 1;

// Empty for a file that holds no kernels, as far as we can tell.
std::string source_language(const fs::path& file) {
  static const std::set<std::string> cpp = {".cu",  ".cuh", ".cc",  ".cpp", ".cxx", ".h",   ".hh",
                                            ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tpp", ".tcc"};
  const std::string suffix = lowercase(file.extension());
  return suffix == ".py" ? "python" : suffix == ".hip" ? "hip" : cpp.contains(suffix) ? "cuda" : "";
}

class Survey {
 public:
  Survey(fs::path top, const fs::path& scope, const fs::path& cache_dir)
      : top_(std::move(top)), files_(files_of_checkout(scope, fs::weakly_canonical(cache_dir))) {}

  Inventory run() {
    std::vector<fs::path> cpp_files;
    for (const fs::path& file : files_.files) {
      const std::string language = source_language(file);
      if (language == "python") read_python_file(file);
      if (language.empty() || language == "python") continue;
      cpp_files.push_back(file);
      add_markers(text_of(file), markers_);
    }
    for (const fs::path& file : cpp_files) {
      add(name_of(file), cuda_kernels(text_of(file), markers_, source_language(file)));
    }
    for (const auto& [name, file] : with_triton_) {
      Definitions found;
      for (const JitFunction& function : file.functions) {
        if (is_kernel(function, file.own, imported_)) found.kernels.push_back(function.definition);
      }
      if (left_out_as(top_, name).empty()) {
        inventory_.device_functions += static_cast<int>(file.functions.size() - found.kernels.size());
      }
      add(name, found);
    }
    for (const fs::path& file : files_.withheld) {
      if (!files_.files.contains(file) && !source_language(file).empty() &&
          !file.filename().native().starts_with('.')) {
        add(name_of(file), {{}, Flaw{0, "it cannot be read, or its name suggests a secret"}});
      }
    }
    std::ranges::sort(inventory_.kernels, {}, [](const Kernel& k) { return std::tie(k.file, k.line, k.name); });
    return std::move(inventory_);
  }

 private:
  // A file that a link leads to elsewhere goes by the link.
  std::string name_of(const fs::path& file) const {
    if (!is_within(file, top_)) {
      for (const auto& [link, target] : files_.links) {
        if (!is_within(link, top_) || !is_within(file, target)) continue;
        return (file == target ? link : link / file.lexically_relative(target)).lexically_relative(top_);
      }
    }
    return file.lexically_relative(top_);
  }

  std::string text_of(const fs::path& file) {
    try {
      return read_file(file);
    } catch (const std::system_error& error) {
      add(name_of(file), {{}, Flaw{0, error.code().message()}});
      return "";
    }
  }

  void read_python_file(const fs::path& path) {
    const std::string name = name_of(path);
    PythonFile file = read_python(text_of(path));
    add(name, file.others);
    if (left_out_as(top_, name).empty()) imported_.merge(file.imported);
    file.imported = {};
    if (!file.functions.empty()) with_triton_.emplace(name, std::move(file));
  }

  void add(const std::string& file, const Definitions& found) {
    if (found.kernels.empty() && !found.flaw) return;
    std::map<std::string, Kernel> kernels;
    for (const Definition& definition : found.kernels) {
      const auto [kernel, is_new] = kernels.try_emplace(definition.name, Kernel{definition, file});
      if (!is_new) std::ranges::copy(definition.spans, std::back_inserter(kernel->second.spans));
    }
    if (const std::string folder = left_out_as(top_, file); !folder.empty()) {
      if (!kernels.empty()) inventory_.left_out[folder] += static_cast<int>(kernels.size());
      return;
    }
    for (auto& [name, kernel] : kernels) inventory_.kernels.push_back(std::move(kernel));
    if (found.flaw && flawed_.insert(file).second) inventory_.unreadable.push_back({*found.flaw, file});
  }

  fs::path top_;
  Selection files_;
  Markers markers_{std::string(kGlobal)};
  std::map<std::string, PythonFile> with_triton_;
  NameUses imported_;
  std::set<std::string> flawed_;
  Inventory inventory_;
};

}  // namespace

std::string left_out_as(const fs::path& top, const fs::path& file) {
  static const std::set<fs::path> not_the_product = {"test",    "tests",    "bench", "benchmark", "benchmarks",
                                                     "example", "examples", "doc",   "docs",      "tutorials"};
  // Within a Python package, these are shipped and run like the rest.
  static const std::set<fs::path> not_shipped = {"build", "third_party", "thirdparty", "third-party", "3rdparty"};
  fs::path folder;
  for (const fs::path& part : file.parent_path()) {
    folder /= part;
    if (not_the_product.contains(part)) return folder;
    if (!not_shipped.contains(part)) continue;
    bool is_in_package = false;
    std::error_code unreadable;
    for (fs::path up = folder; !up.empty() && !is_in_package;) {
      up = up.parent_path();
      is_in_package = fs::exists(top / up / "__init__.py", unreadable);
    }
    if (!is_in_package) return folder;
  }
  const std::string stem = file.stem();
  return stem.starts_with("test_") || stem.ends_with("_test") ? file : "";
}

Inventory inventory_of(const fs::path& top, const fs::path& scope, const fs::path& cache_dir, bool is_release) {
  if (!is_release) return Survey(top, scope, cache_dir).run();
  const fs::path file = cache_dir / "scans" / (sha256(top.native()) + ".json");
  try {
    const auto stored = nlohmann::json::parse(read_file(file));
    if (stored.at("format") == kStoredFormat && stored.at("program") == program_version() &&
        !file_changed_since(stored.at("time"), {top})) {
      return stored.at("inventory");
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is missing or damaged, and is made again
  }
  const std::int64_t time = file_clock_now();
  Inventory inventory = Survey(top, scope, cache_dir).run();
  const fs::path draft = file.parent_path() / ("draft-" + random_name());
  try {
    fs::create_directories(file.parent_path());
    write_file(draft,
               nlohmann::json{
                   {"format", kStoredFormat}, {"program", program_version()}, {"time", time}, {"inventory", inventory}}
                   .dump());
    fs::rename(draft, file);
  } catch (const std::exception&) {
    std::error_code absent;
    fs::remove(draft, absent);
  }
  return inventory;
}

}  // namespace lark::scan
