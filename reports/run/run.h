#pragma once

// What a run found, as it is saved in run.json; docs/results.md describes the fields.

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "reports/run/advice.h"
#include "reports/run/estimate.h"
#include "reports/run/finding.h"
#include "reports/run/model_figures.h"
#include "reports/run/training.h"

namespace trainbench {

using Json = nlohmann::ordered_json;

using Labels = std::map<std::string, std::string>;

// By the back end, or the side of a `compare`, as it was typed.
using ShortNames = std::map<std::string, std::string>;

inline constexpr int schema_version = 1;

// Identifies a row, together with its back end.
struct Key {
  std::string case_name;
  int threads = 1;
  int ranks = 1;
  std::string scaling = "strong";
  std::string cache = "warm";
  int device = 0;

  auto operator<=>(const Key&) const = default;
};

enum class Status { ok, skipped, wrong, failed };

// Where one rank ran.
struct RankRecord {
  int rank = 0;
  std::string host;
  std::vector<int> cpus;
};

// Of the work that a row's `seconds` are for. It is all that the device drew meanwhile.
struct Energy {
  std::optional<double> joules;
  std::string of;  // "cpu" or "gpu"; empty without a figure
};

struct Result {
  Key key;
  std::string backend;
  int revision = 0;
  std::optional<std::string> digest;  // of a user's model: its structure and input shapes
  std::int64_t count = 1;
  std::string name;  // what the user calls the case, such as a layer's name
  Status status = Status::ok;
  std::string reason;
  std::string reproduce;  // a command, for a wrong or failed row
  // How the step of a user's model, or its check, differs from what they would assume.
  std::optional<std::vector<std::string>> notes;
  double flops = 0;
  std::optional<double> error;
  std::string kernel;
  // What earlier generations ran instead: a tuner may pick differently each time.
  std::optional<std::set<std::string>> other_kernels;
  Json details = Json::object();
  std::string stands_in_for;  // outside Run::results, the case that was asked for

  // Only an ok row has these.
  std::optional<Estimate> seconds;
  std::optional<double> setup_seconds;
  std::optional<double> device_seconds;
  std::optional<double> peak_fraction;
  Samples samples;
  std::optional<double> communication_share;
  std::optional<double> algorithm_bytes_per_second;
  std::optional<double> bus_bytes_per_second;

  std::vector<RankRecord> placement;  // of ranks that were launched, in the last generation
  std::optional<Training> training;
  std::optional<ModelFigures> model;
  // Runs of the first releases have neither.
  std::optional<Energy> energy;
  std::map<std::string, std::string> keys;  // of the case, also those that its spelling leaves out

  std::optional<double> joules() const { return energy ? energy->joules : std::nullopt; }

  void withdraw_times() {
    seconds.reset();
    setup_seconds = device_seconds = peak_fraction = communication_share = std::nullopt;
    algorithm_bytes_per_second = bus_bytes_per_second = std::nullopt;
    samples.clear();
    if (energy) energy = Energy();
    if (model) model = ModelFigures{model->parameters};
  }
};

enum class Verdict { faster, slower, same, inconclusive, missing };

struct Comparison {
  Key key;
  std::string baseline;
  std::string candidate;
  std::optional<Estimate> speedup;  // the baseline's time over the candidate's
  std::optional<double> baseline_seconds;
  std::optional<double> candidate_seconds;
  double confidence = 0.95;
  bool paired = true;
  Verdict verdict = Verdict::missing;
  std::string reason;  // why it is missing or inconclusive
  // The budget for a case that would probably settle an inconclusive verdict.
  std::optional<double> seconds_needed;
};

// A geometric mean over the cases that both sides timed.
struct Summary {
  std::string baseline;
  std::string candidate;
  int threads = 1;
  int cases = 0;
  Estimate speedup;
  bool paired = true;
  Verdict verdict = Verdict::inconclusive;
  int ranks = 1;
};

// What several ranks buy one back end on one case, from paired rounds. Speeds are work a second,
// so under weak scaling the larger batch counts.
struct ScaleOut {
  Key key;
  std::string backend;
  std::optional<Estimate> speedup;  // over one rank of as many threads as each of these has
  std::optional<double> efficiency;
  std::optional<double> peak_speedup;    // what the peak gained in the same way
  std::optional<Estimate> over_threads;  // over one rank of as many threads as all these have
  std::optional<double> communication_share;
};

// What more threads buy one back end on one case.
struct ThreadScaling {
  Key key;
  std::string backend;
  int base_threads = 1;  // the fewest that were timed
  Estimate speedup;
  double efficiency = 0;  // the speed-up over the growth in threads
};

// Cases that differ in one key, from KEY=A..B.
struct Sweep {
  std::string name;  // a case, with the range in the place of that key's value
  std::string key;
  std::vector<std::int64_t> values;
  std::vector<std::string> cases;  // one for each value
};

struct DominantCase {
  std::string case_name;
  std::string name;  // the user's, such as a layer's
  std::int64_t count = 1;
  double seconds = 0;  // times the count
  double share = 0;    // of the total, from 0 to 1
};

// How much of the job that the cases were logged from they stand for.
struct Coverage {
  std::optional<double> share;
  // "wall_time" of the log, or "logged_time": that of oneDNN's calls, which are not the whole job.
  std::string of = "unknown";
};

// One back end's sum of each case's time times its count. A model's step does more than its cases.
struct Total {
  std::string backend;
  int threads = 1;
  int ranks = 1;
  int cases = 0;           // those that some back end timed; the sum is over these
  int cases_left_out = 0;  // those that none timed
  int cases_missing = 0;   // of `cases`, those without a time on this back end
  double flops = 0;
  std::optional<Coverage> coverage;  // runs of the first release have none

  // Only if no case is missing, since a sum over fewer cases would look faster.
  std::optional<Estimate> seconds;
  std::string baseline;                // the first back end with a total
  std::optional<Estimate> speedup;     // over the baseline, from paired rounds
  std::vector<DominantCase> dominant;  // the largest first, until 80% or five cases
};

// Work in a shape file that no case can express.
struct SkippedLine {
  std::string file;
  std::int64_t line = 0;
  std::string reason;
  std::int64_t calls = 1;
  std::optional<double> time_share;  // of a log's time, from 0 to 1
};

struct LibraryRecord {
  std::string name;
  std::string version;
  std::string path;
};

// Who decided on a worker's variables, where its name does not show it.
struct VariableSources {
  std::map<std::string, std::string> harness;  // "1|2" for a value that follows the threads
  std::map<std::string, std::string> shell;
  std::map<std::string, std::string> launcher;
  std::map<std::string, std::string> removed;  // inherited, and kept from the worker
  std::vector<std::string> unset;              // by the user
};

// The harness sets these for all cases but whole models.
inline bool tunes_allocator(const std::string& variable) { return variable.starts_with("MALLOC_"); }

struct BackendRecord {
  std::string name;
  std::string worker;
  std::string worker_checksum;
  std::string unavailable;  // why it cannot run here
  std::string compiler;
  std::string flags;
  std::map<std::string, std::string> variables;  // those that change what the libraries do
  std::optional<VariableSources> variable_sources;
  std::vector<LibraryRecord> libraries;
  std::vector<std::string> loaded_files;
  Json details = Json::object();
  std::optional<double> startup_seconds;

  // The name of its GPU; empty if it uses none.
  std::string device() const {
    const auto found = details.find("device");
    return found != details.end() && found->is_string() ? found->get<std::string>() : "";
  }
};

struct MachineRecord {
  std::string host;
  std::string os;
  std::string kernel;
  std::string architecture;
  std::string cpu;
  std::vector<std::string> cpu_features;
  int cores = 0;
  std::optional<double> quota;
  std::int64_t memory_bytes = 0;
  std::optional<int> slow_cores;  // among `cores`, of a hybrid CPU
};

// What the cores delivered during the run.
struct Ceiling {
  int threads = 1;
  std::string isa;
  std::optional<double> flops_per_second;
  std::optional<double> bytes_per_second;
  int ranks = 1;
};

// One way in which the two sides of a `compare` differ.
struct Difference {
  std::string subject;
  std::string baseline;
  std::string candidate;
};

// The two sides of a `compare`, as typed.
struct Sides {
  std::string baseline;
  std::string candidate;
};

enum class OutcomeKind { ok, slower, missing, noisy, wrong };

// What a `compare` comes to, and how many of its comparisons are of each kind.
struct Outcome {
  OutcomeKind verdict = OutcomeKind::missing;
  std::string reason;
  int ok = 0;
  int slower = 0;
  int missing = 0;
  int noisy = 0;
};

// A back end compared with itself, many times over.
struct SelfCheck {
  Key key;
  std::string backend;
  int trials = 0;
  int false_alarms = 0;
  int same = 0;
  double false_alarm_rate = 0;
  double budget_seconds = 0;
  double smallest_change = 0;  // a fraction
};

struct Run {
  int schema = schema_version;
  std::string id;
  std::string kind = "run";  // the command that made it
  std::string started;       // UTC, ISO 8601
  std::string version;
  std::string command;
  Labels labels;
  ShortNames short_names;
  std::uint64_t seed = 0;
  double margin = 0.02;
  bool partial = false;

  MachineRecord machine;
  std::vector<BackendRecord> backends;
  std::vector<Ceiling> ceilings;

  std::vector<Finding> findings;
  std::vector<Result> results;
  // Float32 times of CPU back ends that lack a case's math mode, from the same rounds.
  std::vector<Result> stand_ins;
  // The tf32 and bf16 times of GPU back ends, if no precision was named, from rounds of their own.
  // Advice may have those of CPU back ends too.
  std::vector<Result> other_precisions;
  std::vector<Comparison> comparisons;
  std::vector<Summary> summary;
  std::vector<ScaleOut> scale_out;
  std::vector<ThreadScaling> thread_scaling;
  std::vector<Sweep> sweeps;
  std::vector<Total> totals;  // if the cases are those of a model
  std::vector<SkippedLine> skipped;
  std::vector<Difference> differences;
  std::optional<Sides> sides;
  std::optional<Outcome> outcome;
  std::optional<double> drift;  // allowed for between unpaired runs
  std::vector<SelfCheck> self_checks;
  std::optional<Advice> advice;
  std::vector<Advice> further_advice;  // for the cases after the first

  std::vector<const Advice*> all_advice() const {
    std::vector<const Advice*> all;
    if (advice) all.push_back(&*advice);
    for (const Advice& further : further_advice) all.push_back(&further);
    return all;
  }
};

// At least one run, the oldest first.
using Runs = std::span<const Run>;

}  // namespace trainbench
