#include "reports/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "reports/run/names.h"

namespace trainbench {

std::string figure(double value) {
  // Just above the value, so that 9.996 counts as the 10.0 that it will be printed as.
  const double magnitude =
      std::isnormal(value) ? std::floor(std::log10(std::abs(value) * 1.0005)) : 0;
  return fmt::format("{:.{}f}", value, static_cast<int>(std::clamp(2 - magnitude, 0.0, 6.0)));
}

std::string duration_text(double seconds) {
  if (seconds < 0.9995e-6) return figure(seconds * 1e9) + " ns";
  if (seconds < 0.9995e-3) return figure(seconds * 1e6) + " us";
  if (seconds < 0.9995) return figure(seconds * 1e3) + " ms";
  if (seconds < 180) return figure(seconds) + " s";
  return seconds < 3 * 3600 ? fmt::format("{:.0f} min", seconds / 60)
                            : figure(seconds / 3600) + " h";
}

std::string share_text(double fraction) { return fmt::format("{:.0f}%", 100 * fraction); }

std::string ratio_text(double ratio) { return figure(ratio) + 'x'; }

std::string giga_text(double count) { return figure(count / 1e9); }

std::string bytes_text(double bytes) {
  return bytes < 0x1p30 ? figure(bytes / 0x1p20) + " MiB" : figure(bytes / 0x1p30) + " GiB";
}

std::string flop_rate_text(double flops_per_second) {
  return flops_per_second < 0.9995e12 ? giga_text(flops_per_second) + " GFLOP/s"
                                      : figure(flops_per_second / 1e12) + " TFLOP/s";
}

std::string joules_text(double joules) {
  if (joules < 0.9995e-3) return figure(joules * 1e6) + " uJ";
  if (joules < 0.9995) return figure(joules * 1e3) + " mJ";
  return joules < 999.5 ? figure(joules) + " J" : figure(joules / 1e3) + " kJ";
}

std::string rate_text(double rate) { return rate < 1000 ? figure(rate) : whole_text(rate); }

std::string with_commas(std::int64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string whole_text(double count) { return with_commas(std::llround(count)); }

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string speedup_text(const Estimate& speedup) {
  return fmt::format("{}x ({} to {})", figure(speedup.value), figure(speedup.low),
                     speedup.high < 1e5 ? figure(speedup.high) : "any");
}

std::string gain_text(double ratio) {
  const double change = 100 * (ratio - 1);
  return ratio >= 2 ? ratio_text(ratio) : fmt::format("{:.{}f}%", change, change < 9.95 ? 1 : 0);
}

std::string verdict_text(const Estimate& speedup, Verdict verdict) {
  // Faster is a gain in speed and slower a gain in time, so that swapping sides keeps the figure.
  const auto percent = [](double ratio) {
    const double change = 100 * (ratio - 1);
    return fmt::format("{:.{}f}%", change, change < 9.95 ? 1 : 0);
  };
  if (verdict == Verdict::faster || verdict == Verdict::slower) {
    const Estimate gain = verdict == Verdict::faster
                              ? speedup
                              : Estimate{1 / speedup.value, 1 / speedup.high, 1 / speedup.low};
    if (gain.value >= 2) {
      return fmt::format("candidate is {}x {} ({}x to {}x)", figure(gain.value), name_of(verdict),
                         figure(gain.low), figure(gain.high));
    }
    return fmt::format("candidate is {} {} ({} to {})", percent(gain.value), name_of(verdict),
                       percent(gain.low), percent(gain.high));
  }
  const auto change = [&](double ratio) {
    return ratio < 1 ? percent(1 / ratio) + " slower" : percent(ratio) + " faster";
  };
  return fmt::format("{} (from {} to {})",
                     verdict == Verdict::same ? "candidate is the same" : "inconclusive",
                     change(speedup.low), change(speedup.high));
}

std::string outcome_text(const Outcome& outcome) {
  return printable(fmt::format("Outcome: {}. {}", name_of(outcome.verdict), outcome.reason));
}

std::string parallelism_text(int threads, int ranks) {
  return (ranks > 1 ? counted(ranks, "rank") + " of " : "") + counted(threads, "thread");
}

std::string key_text(const Key& key, bool with_threads) {
  std::string text = key.case_name;
  if (with_threads || key.ranks > 1) text += " on " + parallelism_text(key.threads, key.ranks);
  if (key.ranks > 1 && key.scaling != "strong") text += ", " + key.scaling + " scaling";
  if (key.cache != "warm") text += " with a " + key.cache + " cache";
  return text;
}

std::string layer_text(const std::string& name, std::int64_t count) {
  if (count == 1) return name.empty() ? "" : " (" + name + ')';
  return fmt::format(" ({}{}{} times)", name, name.empty() ? "" : ", ", count);
}

std::string case_caption(const Result& row, bool with_threads) {
  return key_text(row.key, with_threads) + layer_text(row.name, row.count);
}

std::string skipped_line_text(const SkippedLine& skipped) {
  std::string text = fmt::format("{}:{}: {}", skipped.file, skipped.line, skipped.reason);
  if (!skipped.time_share) return text;
  return text + fmt::format("; {}, {:.1f}% of the logged time", counted(skipped.calls, "call"),
                            100 * *skipped.time_share);
}

std::string assignments_text(const std::map<std::string, std::string>& variables) {
  std::string text;
  for (const auto& [name, value] : variables)
    text += (text.empty() ? "" : " ") + name + '=' + value;
  return text;
}

std::string detail_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string printable(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  return plain;
}

std::string wrapped(std::string_view lead, std::string_view text, std::size_t indent,
                    std::size_t columns) {
  std::istringstream words(printable(text));
  std::string lines;
  std::string line(lead);
  bool line_is_new = true;
  const auto end_line = [&] {
    lines += line + '\n';
    line.assign(indent, ' ');
    line_is_new = true;
  };
  for (std::string word; words >> word;) {
    if (!line_is_new && line.size() + 1 + word.size() > columns) end_line();
    // An overlong case breaks after a comma.
    while (line.size() + word.size() > columns && line.size() < columns) {
      const std::size_t comma = word.rfind(',', columns - line.size() - 1);
      if (comma == std::string::npos) break;
      line += word.substr(0, comma + 1);
      word.erase(0, comma + 1);
      end_line();
    }
    line += (line_is_new ? "" : " ") + word;
    line_is_new = false;
  }
  return lines + line + '\n';
}

std::string findings_text(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text +=
        wrapped(fmt::format("{} [{}]: ", name_of(finding.severity), finding.id), finding.message);
    if (!finding.backends.empty()) {
      text += wrapped("  affects: ", fmt::to_string(fmt::join(finding.backends, ", ")), 11);
    }
    if (finding.fix.empty()) continue;
    // A command that must be pasted to go on, or that quotes a path, is not broken.
    const bool whole =
        finding.severity == Severity::error || finding.fix.find('"') != std::string::npos;
    text += wrapped("  fix: ", finding.fix, 7, whole ? SIZE_MAX : table_columns);
  }
  return text;
}

}  // namespace trainbench
