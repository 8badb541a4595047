#include "bench/session/run_folder.h"

#include <fmt/format.h>

#include "reports/formats/formats.h"
#include "reports/run/run_json.h"
#include "system/files.h"
#include "workloads/input_error.h"

namespace trainbench {

RunFolder::RunFolder(const std::filesystem::path& wanted, const Run& run) {
  if (!wanted.empty()) {
    if (claim(wanted)) return;
    throw InputError(fmt::format("--out: {} already holds a run, which is never overwritten{}",
                                 wanted.string(),
                                 exists(wanted / journal_file) ? "; --resume finishes it" : ""));
  }
  std::string name = "bench-results/" + run.started;
  std::erase(name, ':');
  for (int copy = 1; !claim(copy == 1 ? name : fmt::format("{}-{}", name, copy));) ++copy;
}

RunFolder::RunFolder(Invocation& resumed)
    : path_(resumed.folder), journal_(std::move(resumed.journal)), holds_run_(true) {}

RunFolder::~RunFolder() {
  if (holds_run_ || (journal_ && journal_->has_new_results())) return;
  std::error_code ignored;
  if (journal_) remove(path_ / journal_file, ignored);
  journal_.reset();  // Windows keeps a removed file in its folder while it is open
  remove(path_ / "results.csv", ignored);
  if (is_new_) remove(path_, ignored);
}

Journal& RunFolder::journal() {
  if (!journal_) journal_ = std::make_unique<Journal>(path_);
  return *journal_;
}

bool RunFolder::claim(const std::filesystem::path& path) {
  std::error_code error;
  is_new_ = create_directories(path, error);
  if (!error && holds_run(path)) return false;
  try {
    if (error) throw std::system_error(error);
    // Only one of two runs started at once gets the folder.
    if (!create_new_file(path / "results.csv")) return false;
    path_ = path;
    return true;
  } catch (const std::system_error& failure) {
    error = failure.code();
  }
  throw InputError(fmt::format("--out: cannot write to {}: {}", path.string(), error.message()));
}

void RunFolder::save(const Run& run) {
  write_atomically(path_ / "run.json", render("json", {&run, 1}));
  holds_run_ = true;
  write_atomically(path_ / "results.csv", render("csv", {&run, 1}));
  write_atomically(path_ / "report.html", render("html", {&run, 1}));
  if (run.partial || !journal_) return;
  flush_to_disk(path_ / "run.json");
  flush_to_disk(path_);
  remove(path_ / journal_file);
}

}  // namespace trainbench
