#pragma once

// What a run says of its swept keys and its counts of threads.

#include "reports/statistics/sweep_curves.h"
#include "reports/views/table.h"

namespace trainbench {

// "fused leads up to m=64, and onednn from m=128"
std::string leads_text(const SweepCurve& curve);
// Samples a second for a model, and else GFLOP/s; nothing for a case that computes nothing.
std::optional<double> throughput_of(const Result& row);
std::string throughput_unit(const Result& row);

std::vector<Answer> sweep_answers(const Run& run);
std::vector<Answer> thread_answers(const Run& run);

TableList sweep_tables(const Run& run);
TableList thread_tables(const Run& run);

}  // namespace trainbench
