// A change to any label starts a new series. So whatever an upgrade changes (versions, kernels,
// the user's labels) stands on an _info metric, and never beside a time.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <ctime>
#include <iomanip>
#include <sstream>

#include "reports/formats/formats.h"
#include "reports/run/names.h"
#include "reports/run/run_json.h"
#include "reports/statistics/series.h"

namespace trainbench {
namespace {

using MetricLabels = std::map<std::string, std::string>;

struct Gauge {
  std::string_view name;  // without the prefix
  std::string_view help;

  auto operator<=>(const Gauge&) const = default;
};

std::string label_value(const std::string& text) {
  std::string value;
  // One byte that is not UTF-8 would cost the whole file.
  for (const char letter : valid_utf8(text)) {
    if (letter == '\\' || letter == '"' || letter == '\n') value += '\\';
    value += letter == '\n' ? 'n' : letter;
  }
  return value;
}

// Any text as a label's name that promtool accepts: "Git-SHA" gives "label_git_sha".
std::string user_label_name(std::string_view key) {
  // The prefix keeps it apart from our labels, and from those that Prometheus adds.
  std::string name = "label_";
  for (const unsigned char letter : key) {
    name += std::isalnum(letter) != 0 ? static_cast<char>(std::tolower(letter)) : '_';
  }
  return name;
}

// Prometheus's text format. It keeps what the node exporter insists on: a metric's lines
// together, each set of labels once, and no timestamps.
struct Exposition {
  std::map<Gauge, std::map<std::string, double>> samples;  // by the text of their labels

  // Does nothing without a value. A later value replaces an earlier one.
  void set(const Gauge& gauge, const MetricLabels& labels, std::optional<double> value) {
    if (!value) return;
    std::string pairs;
    for (const auto& [name, text] : labels) {
      pairs += fmt::format("{}{}=\"{}\"", pairs.empty() ? "" : ",", name, label_value(text));
    }
    samples[gauge][pairs] = *value;
  }

  std::string text() const {
    std::string lines;
    for (const auto& [gauge, values] : samples) {
      lines += fmt::format("# HELP trainbench_{0} {1}\n# TYPE trainbench_{0} gauge\n", gauge.name,
                           gauge.help);
      for (const auto& [pairs, value] : values) {
        lines += fmt::format("trainbench_{}{{{}}} {}\n", gauge.name, pairs, value);
      }
    }
    return lines;
  }
};

MetricLabels with_labels(MetricLabels labels, const MetricLabels& more) {
  labels.insert(more.begin(), more.end());
  return labels;
}

MetricLabels series_labels(const Key& key, const std::string& backend) {
  return {{"case", key.case_name},
          {"workload", workload_of(key)},
          {"threads", std::to_string(key.threads)},
          {"ranks", std::to_string(key.ranks)},
          {"scaling", key.scaling},
          {"cache", key.cache},
          {"device", std::to_string(key.device)},
          {"backend", backend}};
}

// One series for each word, of which one is 1, so that no series ends when the state changes.
template <Named Enum>
void set_state(Exposition& page, const Gauge& gauge, const MetricLabels& labels,
               const std::string& label, Enum state) {
  for (const std::string_view word : names_of(state)) {
    page.set(gauge, with_labels(labels, {{label, std::string(word)}}), word == name_of(state));
  }
}

void expose_training(Exposition& page, const MetricLabels& labels, const Result& row) {
  page.set({"training_steps_per_second", "Environment steps a second while training."}, labels,
           row.training->steps_per_second);
  page.set({"training_reward", "Mean return at the goal, or else at the end."}, labels,
           row.training->reward);
  page.set({"training_goal_steps", "Steps until the goal was reached."}, labels,
           row.training->steps);
  page.set({"training_goal_seconds", "Time until the goal was reached."}, labels,
           value_of(row.seconds));
}

void expose_row(Exposition& page, const Result& row) {
  MetricLabels labels = series_labels(row.key, row.backend);
  if (row.training) labels["seed"] = std::to_string(row.training->seed);
  set_state(page, {"result_status", "1 for the status that the row has, 0 for the others."}, labels,
            "status", row.status);
  if (row.status != Status::ok) return;
  page.set(
      {"result_info", "The kernel that ran, and the revision of the workload's definition."},
      with_labels(labels, {{"kernel", row.kernel}, {"revision", std::to_string(row.revision)}}), 1);
  if (row.training) expose_training(page, labels, row);
  if (row.training || !row.seconds) return;
  page.set({"duration_seconds", "Time of one product, convolution or update."}, labels,
           row.seconds->value);
  page.set({"duration_low_seconds", "Lower end of the time's 95% interval."}, labels,
           row.seconds->low);
  page.set({"duration_high_seconds", "Upper end of the time's 95% interval."}, labels,
           row.seconds->high);
  page.set({"setup_seconds", "Time to plan the case, which is paid once."}, labels,
           row.setup_seconds);
  page.set({"device_seconds", "The time by the GPU's own clock."}, labels, row.device_seconds);
  page.set({"flops_per_second", "Floating-point operations a second."}, labels,
           row.flops / row.seconds->value);
  page.set({"peak_ratio", "Share of the hardware's peak."}, labels, row.peak_fraction);
  page.set({"communication_ratio", "Share of the time that ranks spend on their sums."}, labels,
           row.communication_share);
  page.set({"algorithm_bytes_per_second", "An all-reduce's size over its time."}, labels,
           row.algorithm_bytes_per_second);
  page.set({"bus_bytes_per_second", "What each link carries in an all-reduce."}, labels,
           row.bus_bytes_per_second);
  page.set({"energy_joules", "What the CPU packages, or the GPU's board, drew in that time."},
           labels, row.joules());
  if (!row.model) return;
  page.set({"samples_per_second", "Samples that a model trains on in a second."}, labels,
           row.model->samples_per_second);
  page.set({"peak_memory_bytes", "The most memory that a model's step holds."}, labels,
           row.model->peak_memory_bytes);
}

void expose_thread_scaling(Exposition& page, const Run& run) {
  for (const ThreadScaling& gain : run.thread_scaling) {
    const MetricLabels labels =
        with_labels(series_labels(gain.key, gain.backend), {{"kind", run.kind}});
    page.set({"thread_speedup_ratio", "The speed on these threads over that on the fewest."},
             labels, gain.speedup.value);
    page.set({"thread_efficiency_ratio", "That speed-up over the growth in threads."}, labels,
             gain.efficiency);
  }
}

void expose_scale_out(Exposition& page, const Run& run) {
  for (const ScaleOut& gain : run.scale_out) {
    if (!gain.speedup) continue;
    const MetricLabels labels = series_labels(gain.key, gain.backend);
    page.set({"rank_speedup_ratio", "The speed of these ranks over that of one."}, labels,
             gain.speedup->value);
    page.set({"efficiency_ratio", "That speed-up over the count of ranks."}, labels,
             gain.efficiency);
  }
}

void expose_comparisons(Exposition& page, const Run& run) {
  for (const Comparison& comparison : run.comparisons) {
    const MetricLabels labels =
        with_labels(series_labels(comparison.key, comparison.candidate),
                    {{"baseline", comparison.baseline}, {"kind", run.kind}});
    set_state(page, {"verdict", "1 for the comparison's verdict, 0 for the others."}, labels,
              "verdict", comparison.verdict);
    if (!comparison.speedup) continue;
    page.set({"speedup_ratio", "The baseline's time over this back end's."}, labels,
             comparison.speedup->value);
    page.set({"speedup_low_ratio", "Lower end of the speed-up's interval."}, labels,
             comparison.speedup->low);
    page.set({"speedup_high_ratio", "Upper end of the speed-up's interval."}, labels,
             comparison.speedup->high);
  }
  for (const Summary& mean : run.summary) {
    page.set({"mean_speedup_ratio", "Geometric mean of the speed-ups."},
             {{"backend", mean.candidate},
              {"baseline", mean.baseline},
              {"kind", run.kind},
              {"ranks", std::to_string(mean.ranks)},
              {"threads", std::to_string(mean.threads)}},
             mean.speedup.value);
  }
}

void expose_totals(Exposition& page, const Run& run) {
  for (const Total& total : run.totals) {
    page.set({"model_step_seconds", "The sum of each case's time times its count."},
             {{"backend", total.backend},
              {"kind", run.kind},
              {"ranks", std::to_string(total.ranks)},
              {"threads", std::to_string(total.threads)}},
             value_of(total.seconds));
  }
}

void expose_advice(Exposition& page, const Advice& advice) {
  const MetricLabels labels{{"case", advice.case_name}};
  set_state(page, {"gpu_wins", "1 for where the GPU wins, 0 for the other answers."}, labels,
            "answer", advice.crossover.gpu_wins);
  page.set({"crossover_batch", "The batch size from which the GPU is clearly ahead."}, labels,
           advice.crossover.high);
  if (const std::optional<BestPrecision>& best = advice.best_precision) {
    page.set({"best_precision_crossover_batch", "The same with each side at its best precision."},
             labels, best->crossover.high);
  }
  if (advice.recommended) {
    page.set({"recommended_batch", "The smallest batch that is about as fast as any."}, labels,
             advice.recommended->batch);
  }
  for (const GpuTarget& target : advice.gpu_targets) {
    const MetricLabels of_batch = with_labels(labels, {{"batch", std::to_string(target.batch)}});
    page.set({"gpu_target_seconds", "The time that a GPU would have to beat."}, of_batch,
             target.seconds);
    page.set({"gpu_target_flops_per_second", "The rate that a GPU would have to sustain."},
             of_batch, target.flops_per_second);
  }
  for (const MemoryFit& fit : advice.memory) {
    page.set({"largest_batch", "The largest batch that fits, projected from the peaks of memory."},
             with_labels(labels, {{"backend", fit.backend}}), fit.largest_batch);
  }
}

std::optional<double> unix_seconds(const std::string& iso_time) {
  std::tm parts{};
  if (!(std::istringstream(iso_time) >> std::get_time(&parts, "%Y-%m-%dT%H:%M:%SZ"))) return {};
  const std::chrono::sys_days day =
      std::chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
  return static_cast<double>(std::chrono::sys_seconds(day).time_since_epoch().count()) +
         parts.tm_hour * 3600 + parts.tm_min * 60 + parts.tm_sec;
}

void expose_environment(Exposition& page, const Run& run) {
  const MetricLabels kind{{"kind", run.kind}};
  MetricLabels facts = with_labels(kind, {{"version", run.version},
                                          {"machine", run.machine.host},
                                          {"cpu", run.machine.cpu},
                                          {"os", run.machine.os},
                                          {"os_kernel", run.machine.kernel}});
  for (const auto& [key, value] : run.labels) {
    for (std::string name = user_label_name(key); !facts.try_emplace(name, value).second;) {
      name += '_';
    }
  }
  page.set({"run_info", "The machine, the version and the labels of the latest run."}, facts, 1);
  page.set({"run_timestamp_seconds", "When the latest run started."}, kind,
           unix_seconds(run.started));
  page.set({"run_partial", "1 if the latest run was interrupted."}, kind, run.partial);
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    page.set({"findings", "How many findings the latest run has."},
             with_labels(kind, {{"severity", std::string(name_of(severity))}}),
             std::ranges::count(run.findings, severity, &Finding::severity));
  }
  for (const Ceiling& ceiling : run.ceilings) {
    page.set({"cpu_peak_flops_per_second", "What the cores delivered during the latest run."},
             with_labels(kind, {{"ranks", std::to_string(ceiling.ranks)},
                                {"threads", std::to_string(ceiling.threads)}}),
             ceiling.flops_per_second);
  }
  for (const auto& [backend, name] : run.short_names) {
    page.set({"backend_info", "The short name of a back end."},
             with_labels(kind, {{"backend", backend}, {"short_name", name}}), 1);
  }
  for (const BackendRecord& backend : run.backends) {
    for (const LibraryRecord& library : backend.libraries) {
      page.set({"library_info", "The libraries and the driver that a back end used."},
               with_labels(kind, {{"backend", backend.name},
                                  {"library", library.name},
                                  {"version", library.version}}),
               1);
    }
  }
}

}  // namespace

std::string render_prometheus(Runs runs) {
  Exposition page;
  for (const Result* row : latest_rows(runs)) expose_row(page, *row);
  for (const Run* run : latest_of_each_kind(runs)) {
    expose_environment(page, *run);
    expose_comparisons(page, *run);
    expose_scale_out(page, *run);
    expose_totals(page, *run);
    expose_thread_scaling(page, *run);
    for (const Advice* advice : run->all_advice()) expose_advice(page, *advice);
  }
  return page.text();
}

}  // namespace trainbench
