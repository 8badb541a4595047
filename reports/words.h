#pragma once

// Figures and sentences as people read them.

#include <string>
#include <string_view>

#include "reports/run/run.h"

namespace trainbench {

inline constexpr std::size_t table_columns = 100;

// Three significant digits, without an exponent.
std::string figure(double value);
// "412 us", "1.25 s"
std::string duration_text(double seconds);
// "77%"
std::string share_text(double fraction);
// "2.81x"
std::string ratio_text(double ratio);
// In units of 10^9.
std::string giga_text(double count);
// "1.5 GiB"
std::string bytes_text(double bytes);
// "340 GFLOP/s", "2.50 TFLOP/s"
std::string flop_rate_text(double flops_per_second);
// "1.25 J", "310 mJ"
std::string joules_text(double joules);
// "12.5" or "120,000"
std::string rate_text(double rate);
// "120,000"
std::string with_commas(std::int64_t count);
std::string whole_text(double count);
// "1 case", "2 cases"
std::string counted(std::int64_t count, std::string_view noun);
// "2.81x (2.75 to 2.88)"
std::string speedup_text(const Estimate& speedup);
// "19%" for 1.19, and "2.81x" from twice on.
std::string gain_text(double ratio);
// "candidate is 19% faster (17% to 21%)"
std::string verdict_text(const Estimate& speedup, Verdict verdict);
// "Outcome: ok. 3 comparisons ruled out a slow-down beyond 2%", as one printable line.
std::string outcome_text(const Outcome& outcome);
// "2 threads",  "2 ranks of 1 thread"
std::string parallelism_text(int threads, int ranks);
// The case, and what else sets the key apart; a lone rank's threads only if asked for.
std::string key_text(const Key& key, bool with_threads);
// What follows a case: " (conv1, 4 times)"; empty for one that is unnamed and occurs once.
std::string layer_text(const std::string& name, std::int64_t count);
// Both of those.
std::string case_caption(const Result& row, bool with_threads);
// "model.log:12: a recurrent layer; 40 calls, 31.0% of the logged time"
std::string skipped_line_text(const SkippedLine& skipped);
// "A=1 B=2"
std::string assignments_text(const std::map<std::string, std::string>& variables);
// One of a back end's details; a string has no quotes.
std::string detail_text(const Json& value);

// Control characters, which a terminal would obey, become spaces.
std::string printable(std::string_view text);
// `lead` and then the printable text, broken at spaces to fit the table; later lines are indented.
std::string wrapped(std::string_view lead, std::string_view text, std::size_t indent = 2,
                    std::size_t columns = table_columns);
std::string findings_text(const std::vector<Finding>& findings);

}  // namespace trainbench
