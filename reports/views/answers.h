#pragma once

// What a report opens with, as plain text that each format escapes in its own way.

#include <string>
#include <vector>

#include "reports/run/run.h"

namespace trainbench {

// The one sentence that a reader should not miss.
struct Headline {
  std::string text;
  std::string subject;  // what it is said of, if that is not the whole run
  std::string state;    // such as "slower", which a page may colour; mostly empty
};

Headline headline_of(const Run& run);

std::vector<Answer> answers(const Run& run);
// All that is said of one case.
std::vector<Answer> advice_answers(const Advice& advice);
// "Batch 128 on fused with 2 threads: 5,400 samples/s"; empty if there is none.
std::string recommendation_text(const Advice& advice);
// Whether a row is worth charts and details. In advice, only what is recommended is.
bool is_featured(const Key& key, const Run& run, bool on_any_threads = false);
// The comparisons that are slower, the worst first.
std::vector<const Comparison*> regressions_of(const Run& run);
// "new is 19% slower"
std::string change_text(const Comparison& comparison, const Run& run);
// Who wins each workload, over the cases that the back ends have in common.
std::vector<Answer> workload_answers(const Run& run);

// "Benchmark", "Training" and so on.
std::string run_title(const Run& run);
// The CPU, the GPUs, the host and the time.
std::string run_subtitle(const Run& run);
// "2026-03-01 02:00 UTC"
std::string started_text(const Run& run);

}  // namespace trainbench
