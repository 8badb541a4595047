#include "bench/measure/job.h"

#include <fmt/format.h>

#include "bench/backends/worker.h"
#include "bench/protocol/files.h"
#include "reports/run/run_json.h"
#include "reports/run/spelling.h"
#include "reports/words.h"
#include "system/cpu.h"
#include "system/files.h"
#include "system/limits.h"
#include "workloads/case/job_case.h"
#include "workloads/case/vector_file.h"
#include "workloads/input_error.h"
#include "workloads/models/user_model.h"
#include "workloads/tensor_file.h"

namespace trainbench {

std::map<std::string, std::string> keys_of(const Case& the_case) {
  std::map<std::string, std::string> keys = spell_fields(the_case);
  // Workers are not told of this one at its default.
  if (keys.contains("pad")) keys.try_emplace("extra_pad", "0");
  if (const UserModel* user = user_model(the_case)) {
    keys.merge(spelt_parts(user->spelling).keys);
    if (user->batch) keys["batch"] = std::to_string(*user->batch);
  }
  return keys;
}

Job make_job(const SelectedCase& selected, const Case& the_case, const Settings& settings,
             const std::filesystem::path& folder) {
  static const ReferenceOptions options{this_cpu().usable_cores(), cache_folder("references")};
  Trial trial = selected.vectors.empty() ? make_trial(the_case, settings.seed, options)
                                         : read_vector_file(selected.vectors).trial;
  create_directories(folder);
  write_job_graph(folder, the_case);
  write_tensors(folder / protocol::inputs, trial.inputs);
  const protocol::JobFile file{spelt_case(the_case),
                               {.threads = settings.most_threads(), .device = settings.device}};
  write_atomically(folder / protocol::job, json_text(file));
  return {selected, the_case, folder, std::move(trial.expectations), std::move(trial.notes)};
}

std::string why_too_large(const Case& the_case, std::size_t workers) {
  const Memory memory = this_memory();
  const double each = process_bytes(the_case);
  // Every worker holds its plan through the rounds; the driver and the files take one more share.
  const double all = each * static_cast<double>(workers + 1);
  if (all > memory.available_bytes) {
    return fmt::format("too large for memory: it needs about {} with {}, and {} is available",
                       bytes_text(all), counted(static_cast<Index>(workers), "worker"),
                       bytes_text(memory.available_bytes));
  }
  if (each > memory.process_bytes) {
    return fmt::format(
        "too large for memory: it needs about {} a process, and `ulimit -v` allows {}",
        bytes_text(each), bytes_text(memory.process_bytes));
  }
  return "";
}

void refuse_if_named(const SelectedCase& selected, const std::string& reason) {
  if (!selected.named || reason.empty()) return;
  const auto [option, text] = selecting_option(selected.the_case);
  throw InputError(fmt::format("{} {}: {}", option, text, reason));
}

}  // namespace trainbench
