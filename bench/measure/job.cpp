#include "bench/measure/job.h"

#include <fmt/format.h>

#include "bench/protocol.h"
#include "bench/system/files.h"
#include "bench/system/limits.h"
#include "reports/run_json.h"
#include "reports/words.h"
#include "workloads/input_error.h"
#include "workloads/tensor_file.h"
#include "workloads/vector_file.h"

namespace trainbench {

Job::Job(Task task, Case one, const Settings& settings, std::filesystem::path folder)
    : task_(std::move(task)), one_(std::move(one)), folder_(std::move(folder)) {
  Trial trial = task_.vectors.empty() ? make_trial(one_, settings.seed)
                                      : read_vector_file(task_.vectors).trial;
  expectations_ = std::move(trial.expectations);
  create_directories(folder_);
  write_tensors(folder_ / protocol::inputs, trial.inputs);
  write_atomically(folder_ / protocol::job, json_text({{"protocol", protocol::version},
                                                       {"case", spell(one_)},
                                                       {"workload", workload_name(one_)},
                                                       {"fields", spell_fields(one_)},
                                                       {"threads", settings.most_threads()},
                                                       {"device", settings.device}}));
}

std::string why_too_large(const Case& one, std::size_t workers) {
  const Memory memory = this_memory();
  const double each = process_bytes(one);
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

void refuse_if_named(const Task& task, const std::string& reason) {
  if (!task.named || reason.empty()) return;
  throw InputError(fmt::format("--case {}: {}", spell(task.one), reason));
}

}  // namespace trainbench
