// Puts the report's files in their folder.
#include "cli/report/report.h"

#include <array>
#include <system_error>

#include "common/files.h"
#include "common/text.h"

namespace lark {
namespace {

using Document = nlohmann::ordered_json;

std::string results_json(const Document& document) {
  return document.dump(2, ' ', false, Document::error_handler_t::replace) + "\n";
}

struct ReportFile {
  const char* name;
  std::string (*render)(const Document&);
};

constexpr std::array kReportFiles = {ReportFile{"results.json", results_json}};

[[noreturn]] void cannot_report(const fs::path& path, const std::string& cause) {
  throw InputError("cannot write the report here: " + cause, path);
}

}  // namespace

void check_report_folder(const fs::path& folder) try {
  if (fs::exists(folder) && !fs::is_directory(folder)) cannot_report(folder, "it is not a folder");
  fs::create_directories(folder);
  const TempFolder trial(folder);
  for (const ReportFile& file : kReportFiles) {
    if (fs::is_directory(fs::symlink_status(folder / file.name))) cannot_report(folder / file.name, "it is a folder");
  }
} catch (const std::system_error& error) {
  cannot_report(folder, error.code().message());
}

void write_report(const Document& document, const fs::path& folder) try {
  check_report_folder(folder);
  // A full disk leaves the earlier report whole.
  const TempFolder drafts(folder);
  for (const ReportFile& file : kReportFiles) write_file(drafts.path() / file.name, file.render(document));
  for (const ReportFile& file : kReportFiles) fs::rename(drafts.path() / file.name, folder / file.name);
} catch (const std::system_error& error) {
  cannot_report(folder, error.code().message());
}

}  // namespace lark
