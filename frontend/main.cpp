// lark-translate runs the readers alone, for the tests and for looking at what Lean is given.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "frontend/aten.h"
#include "frontend/translate.h"
#include "frontend/triton.h"

namespace {

using namespace lark::frontend;

constexpr const char* kUsage =
    "usage: lark-translate CAPTURE.json OUTDIR   writes OUTDIR/variant-N[.compiled].lark, prints JSON\n"
    "       lark-translate --list-triton-ops\n"
    "       lark-translate --list-torch-ops\n";

int print_lines(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) std::cout << line << '\n';
  return 0;
}

void write(const std::filesystem::path& path, const std::string& text) {
  std::error_code reported_below;
  std::filesystem::create_directories(path.parent_path(), reported_below);
  if (!(std::ofstream(path) << text << std::flush)) throw ReadError(false, "cannot write the task", path);
}

nlohmann::json write_variants(const std::string& capture, const std::filesystem::path& folder) {
  std::ifstream input(capture);
  if (!input) throw ReadError(false, "cannot open the capture", capture);
  const nlohmann::json parsed = nlohmann::json::parse(input, nullptr, false);
  if (parsed.is_discarded()) throw ReadError(false, "the capture is not JSON", capture);

  nlohmann::json summaries = nlohmann::json::array();
  for (const Variant& variant : translate(parsed)) {
    const std::string stem = folder / ("variant-" + std::to_string(summaries.size()));
    write(stem + ".lark", variant.text);
    write(stem + ".compiled.lark", variant.compiled);
    nlohmann::json warnings = nlohmann::json::array();
    for (const Warning& warning : variant.warnings) {
      warnings.push_back({{"message", warning.message}, {"file", warning.file}, {"line", warning.line}});
    }
    nlohmann::json steps = nlohmann::json::array();
    for (const StepInfo& step : variant.steps) {
      steps.push_back({{"name", step.name}, {"programs", step.programs}, {"cost", step.cost}});
    }
    summaries.push_back({{"path", stem + ".lark"},
                         {"label", variant.label},
                         {"steps", steps},
                         {"assumptions", variant.assumptions},
                         {"warnings", warnings}});
  }
  return {{"status", "ok"}, {"variants", summaries}};
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() == 1 && arguments[0] == "--list-triton-ops") return print_lines(triton::supported_operations());
  if (arguments.size() == 1 && arguments[0] == "--list-torch-ops") return print_lines(torch_op_names());
  if (arguments.size() != 2) {
    std::cerr << kUsage;
    return 2;
  }
  try {
    std::cout << write_variants(arguments[0], arguments[1]) << '\n';
    return 0;
  } catch (const ReadError& error) {
    std::cout << nlohmann::json{{"status", error.unsupported ? "unsupported" : "error"},
                                {"message", error.what()},
                                {"file", error.file},
                                {"line", error.line}}
              << '\n';
    return 1;
  }
}
