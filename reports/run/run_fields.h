#pragma once

// The JSON members of each record, stated once for writing and for reading. An archive has
// field(name, member) for what a file must hold, and extra(name, member) for what it may lack.
// What most runs do not have is left out, and not written as null or empty: rare() gives it a
// member of its own, and merged() puts a record's members beside the others. An estimate is three
// members: NAME, NAME_low and NAME_high.

#include "reports/run/each_member.h"
#include "reports/run/run.h"

namespace trainbench {

void describe(auto& archive, Key& key) {
  archive.field("case", key.case_name);
  archive.field("threads", key.threads);
  TRAINBENCH_EACH(archive.extra, key, ranks, scaling, cache, device);
}

void describe(auto& archive, CurvePoint& point) {
  TRAINBENCH_EACH(archive.field, point, steps, seconds, reward);
}

void describe(auto& archive, TimeSplit& split) {
  TRAINBENCH_EACH(archive.field, split, simulation, inference, transfer, update);
}

void describe(auto& archive, Training& training) {
  archive.field("seed", training.seed);
  TRAINBENCH_EACH(archive.extra, training, reward, score, steps, steps_per_second, timed_steps,
                  checkpoint_seconds, checkpoint, split, curve);
}

void describe(auto& archive, LayerResult& layer) {
  TRAINBENCH_EACH(archive.field, layer, name, operation, seconds, flops);
}

void describe(auto& archive, ModelFigures& model) {
  archive.field("parameters", model.parameters);
  TRAINBENCH_EACH(archive.extra, model, samples_per_second, tokens_per_second, peak_memory_bytes);
  archive.rare("layers", model.layers);
}

void describe(auto& archive, RankRecord& rank) {
  TRAINBENCH_EACH(archive.field, rank, rank, host, cpus);
}

void describe(auto& archive, Energy& energy) {
  archive.extra("joules", energy.joules);
  archive.field("joules_of", energy.of);
}

void describe(auto& archive, Result& result) {
  describe(archive, result.key);
  TRAINBENCH_EACH(archive.field, result, backend, revision, status);
  TRAINBENCH_EACH(archive.extra, result, reason, seconds, setup_seconds, device_seconds, flops,
                  peak_fraction, communication_share, algorithm_bytes_per_second,
                  bus_bytes_per_second, error, kernel, count, name, reproduce, stands_in_for,
                  details, placement, samples);
  TRAINBENCH_EACH(archive.rare, result, other_kernels, digest, notes, keys);
  archive.merged("joules_of", result.energy);
  archive.merged("seed", result.training);
  archive.merged("parameters", result.model);
}

void describe(auto& archive, Comparison& comparison) {
  describe(archive, comparison.key);
  TRAINBENCH_EACH(archive.field, comparison, baseline, candidate);
  TRAINBENCH_EACH(archive.extra, comparison, speedup, baseline_seconds, candidate_seconds,
                  confidence);
  TRAINBENCH_EACH(archive.field, comparison, paired, verdict);
  TRAINBENCH_EACH(archive.extra, comparison, reason, seconds_needed);
}

void describe(auto& archive, Summary& summary) {
  TRAINBENCH_EACH(archive.field, summary, baseline, candidate, threads);
  archive.extra("ranks", summary.ranks);
  TRAINBENCH_EACH(archive.field, summary, cases, speedup, paired, verdict);
}

void describe(auto& archive, ScaleOut& gain) {
  describe(archive, gain.key);
  archive.field("backend", gain.backend);
  TRAINBENCH_EACH(archive.extra, gain, speedup, efficiency, peak_speedup, over_threads,
                  communication_share);
}

void describe(auto& archive, ThreadScaling& gain) {
  describe(archive, gain.key);
  TRAINBENCH_EACH(archive.field, gain, backend, base_threads, speedup, efficiency);
}

void describe(auto& archive, Sweep& sweep) {
  TRAINBENCH_EACH(archive.field, sweep, name, key, values, cases);
}

void describe(auto& archive, DominantCase& dominant) {
  archive.field("case", dominant.case_name);
  archive.extra("name", dominant.name);
  TRAINBENCH_EACH(archive.field, dominant, count, seconds, share);
}

void describe(auto& archive, Coverage& coverage) {
  archive.extra("covered", coverage.share);
  archive.field("covered_of", coverage.of);
}

void describe(auto& archive, Total& total) {
  TRAINBENCH_EACH(archive.field, total, backend, threads);
  archive.extra("ranks", total.ranks);
  archive.field("cases", total.cases);
  TRAINBENCH_EACH(archive.extra, total, cases_left_out, cases_missing);
  archive.field("flops", total.flops);
  archive.merged("covered_of", total.coverage);
  TRAINBENCH_EACH(archive.extra, total, seconds, baseline, speedup, dominant);
}

void describe(auto& archive, SkippedLine& skipped) {
  archive.extra("file", skipped.file);
  TRAINBENCH_EACH(archive.field, skipped, line, reason);
  TRAINBENCH_EACH(archive.extra, skipped, calls, time_share);
}

void describe(auto& archive, Finding& finding) {
  TRAINBENCH_EACH(archive.field, finding, id, severity, message);
  TRAINBENCH_EACH(archive.extra, finding, fix, backends);
}

void describe(auto& archive, LibraryRecord& library) {
  archive.field("name", library.name);
  TRAINBENCH_EACH(archive.extra, library, version, path);
}

void describe(auto& archive, VariableSources& sources) {
  TRAINBENCH_EACH(archive.extra, sources, harness, shell, launcher, removed, unset);
}

void describe(auto& archive, BackendRecord& backend) {
  archive.field("name", backend.name);
  TRAINBENCH_EACH(archive.extra, backend, worker, worker_checksum, unavailable, compiler, flags,
                  variables, libraries, details, startup_seconds, loaded_files);
  archive.rare("variable_sources", backend.variable_sources);
}

void describe(auto& archive, MachineRecord& machine) {
  TRAINBENCH_EACH(archive.extra, machine, host, os, kernel, architecture, cpu, cpu_features, cores,
                  quota, memory_bytes);
  archive.rare("slow_cores", machine.slow_cores);
}

void describe(auto& archive, Ceiling& ceiling) {
  archive.field("threads", ceiling.threads);
  TRAINBENCH_EACH(archive.extra, ceiling, ranks, isa, flops_per_second, bytes_per_second);
}

void describe(auto& archive, Difference& difference) {
  TRAINBENCH_EACH(archive.field, difference, subject, baseline, candidate);
}

void describe(auto& archive, Answer& answer) {
  TRAINBENCH_EACH(archive.field, answer, topic, headline, detail);
  archive.rare("command", answer.command);
}

void describe(auto& archive, PointFigures& figures) {
  TRAINBENCH_EACH(archive.field, figures, flops, samples_per_second);
  TRAINBENCH_EACH(archive.extra, figures, joules, peak_memory_bytes, total_seconds, total_cost);
}

void describe(auto& archive, SweepPoint& point) {
  archive.field("case", point.case_name);
  archive.field("batch", point.batch);
  archive.extra("width", point.width);
  TRAINBENCH_EACH(archive.field, point, backend, threads, gpu);
  TRAINBENCH_EACH(archive.extra, point, machine, seconds);
  archive.field("case_seconds", point.case_seconds);
  TRAINBENCH_EACH(archive.extra, point, inference_seconds, startup_seconds, cost_per_million);
  archive.rare("math", point.math);
  archive.merged("flops", point.figures);
}

void describe(auto& archive, Crossover& crossover) {
  archive.extra("width", crossover.width);
  archive.field("gpu_wins", crossover.gpu_wins);
  TRAINBENCH_EACH(archive.extra, crossover, low, high, repaid_after, repaid_at_batch);
}

void describe(auto& archive, BestPrecision& best) {
  TRAINBENCH_EACH(archive.extra, best, cpu_math, gpu_math, speedup, crossover);
}

void describe(auto& archive, GpuTarget& target) {
  TRAINBENCH_EACH(archive.field, target, batch, backend, threads, math, cpu_seconds);
  archive.extra("price_ratio", target.price_ratio);
  TRAINBENCH_EACH(archive.field, target, seconds, flops_per_second);
}

void describe(auto& archive, MemoryFit& fit) {
  TRAINBENCH_EACH(archive.field, fit, backend, machine, gpu, largest_batch_run, peak_memory_bytes);
  TRAINBENCH_EACH(archive.extra, fit, memory_bytes, too_large_batch, bytes_per_sample,
                  largest_batch);
}

void describe(auto& archive, Advice& advice) {
  archive.field("case", advice.case_name);
  TRAINBENCH_EACH(archive.field, advice, unit, batch);
  TRAINBENCH_EACH(archive.extra, advice, environments, epochs, sentences, crossover, by_width);
  archive.field("sweep", advice.sweep);
  TRAINBENCH_EACH(archive.rare, advice, math, answers, recommended, other_precisions,
                  best_precision, gpu_targets, gpu_command, memory, samples);
}

void describe(auto& archive, Sides& sides) {
  TRAINBENCH_EACH(archive.field, sides, baseline, candidate);
}

void describe(auto& archive, Outcome& outcome) {
  TRAINBENCH_EACH(archive.field, outcome, verdict, reason, ok, slower, missing, noisy);
}

void describe(auto& archive, SelfCheck& check) {
  describe(archive, check.key);
  TRAINBENCH_EACH(archive.field, check, backend, trials, false_alarms, same, false_alarm_rate,
                  budget_seconds, smallest_change);
}

void describe(auto& archive, Run& run) {
  archive.field("schema", run.schema);
  TRAINBENCH_EACH(archive.extra, run, id, kind, started, version, command, labels, seed, margin,
                  partial);
  archive.object("environment", [&](auto& environment) {
    describe(environment, run.machine);
    environment.extra("ceilings", run.ceilings);
    environment.extra("backends", run.backends);
  });
  archive.extra("findings", run.findings);
  archive.field("results", run.results);
  TRAINBENCH_EACH(archive.extra, run, stand_ins, comparisons, summary, scale_out, totals, skipped,
                  differences, sides, drift, self_checks);
  TRAINBENCH_EACH(archive.rare, run, other_precisions, outcome, advice, further_advice, sweeps,
                  thread_scaling, short_names);
}

}  // namespace trainbench
