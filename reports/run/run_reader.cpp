#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "reports/run/names.h"
#include "reports/run/run_fields.h"
#include "reports/run/run_json.h"

namespace trainbench {
namespace {

struct FieldReader {
  const Json& members;

  template <class Value>
  static void convert(const Json& json, Value& value) {
    if constexpr (Named<Value>) {
      const std::optional<Value> named = from_name<Value>(json.get<std::string>());
      if (!named) throw RunFileError("unknown value " + json.dump());
      value = *named;
    } else if constexpr (requires { value.has_value(); }) {
      convert(json, value.emplace());
    } else if constexpr (std::is_constructible_v<Json, Value>) {
      value = json.get<Value>();
    } else if constexpr (requires { value.begin(); }) {
      for (const Json& element : json.get_ref<const Json::array_t&>()) {
        convert(element, value.emplace_back());
      }
    } else {
      FieldReader reader{json};
      describe(reader, value);
    }
  }

  static void convert_named(const std::string& name, const Json& json, auto& value) {
    try {
      convert(json, value);
    } catch (const std::exception& error) {
      throw RunFileError(fmt::format("{}: {}", name, error.what()));
    }
  }

  void field(const std::string& name, auto& value) const {
    if (!has(name)) throw RunFileError(fmt::format("'{}' is missing", name));
    convert_named(name, members[name], value);
  }

  void extra(const std::string& name, auto& value) const {
    if (has(name)) field(name, value);
  }

  void field(const std::string& name, Estimate& estimate) const {
    field(name, estimate.value);
    field(name + "_low", estimate.low);
    field(name + "_high", estimate.high);
  }

  void extra(const std::string& name, std::optional<Estimate>& estimate) const {
    if (!has(name)) return;
    field(name, estimate.emplace());
    if (std::min({estimate->value, estimate->low, estimate->high}) <= 0) {
      throw RunFileError(name + " must be above zero");
    }
  }

  void rare(const std::string& name, auto& record) const { extra(name, record); }

  // The member `sign` shows that the record is there.
  void merged(const std::string& sign, auto& record) const {
    if (has(sign)) describe(*this, record.emplace());
  }

  void object(const std::string& name, const auto& describe_members) const {
    if (!has(name)) return;
    FieldReader reader{members[name]};
    describe_members(reader);
  }

  bool has(const std::string& name) const {
    return members.contains(name) && !members[name].is_null();
  }
};

bool refuse_depth(int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
  constexpr int max_depth = 32;
  if (depth > max_depth) throw RunFileError("it is nested too deeply to be a run");
  return true;
}

Json parse_run_file(const std::filesystem::path& file) {
  constexpr std::uintmax_t max_bytes = 1 << 30;
  std::ifstream stream(file);
  if (!exists(file) && exists(file.parent_path() / journal_file)) {
    throw RunFileError("the run is still going on, or was killed; `bench --resume` finishes it");
  }
  if (!stream) throw std::system_error(errno, std::generic_category());
  if (is_regular_file(file) && file_size(file) > max_bytes) {
    throw RunFileError("a run may have at most 1 GiB");
  }
  try {
    return Json::parse(stream, refuse_depth);
  } catch (const Json::parse_error& error) {
    throw RunFileError(fmt::format("it is cut short, or not JSON: {:.200}", error.what()));
  }
}

// What the statistics rely on.
void check_times(Result& result) {
  if (result.status != Status::ok) {
    result.withdraw_times();
    if (result.training) result.training->steps_per_second.reset();
  }
  for (const std::vector<double>& rounds : result.samples) {
    if (rounds.empty() || std::ranges::min(rounds) <= 0) {
      throw RunFileError(fmt::format("the samples of {} are not all times", result.key.case_name));
    }
  }
}

void drop_untimed_points(Advice& advice) {
  const auto is_untimed = [](const SweepPoint& point) { return !point.seconds; };
  std::erase_if(advice.sweep, is_untimed);
  std::erase_if(advice.other_precisions, is_untimed);
  if (advice.recommended && is_untimed(*advice.recommended)) advice.recommended.reset();
}

}  // namespace

bool holds_run(const std::filesystem::path& folder) {
  std::error_code unreadable;
  return exists(folder / "run.json", unreadable) || exists(folder / journal_file, unreadable);
}

Json parse_shallow_json(const std::string& text) {
  try {
    return Json::parse(text, refuse_depth, false);
  } catch (const RunFileError&) {
    return Json::value_t::discarded;
  }
}

Run run_from_json(const Json& json) {
  if (!json.contains("schema") || !json["schema"].is_number_integer() || json["schema"] < 1) {
    throw RunFileError("it is not a run of trainbench: it has no schema number");
  }
  if (json["schema"] > schema_version) {
    throw RunFileError(fmt::format("it has schema {}, and this version reads up to {}; upgrade",
                                   json["schema"].dump(), schema_version));
  }
  Run run;
  FieldReader::convert(json, run);
  std::ranges::for_each(run.results, check_times);
  if (run.advice) drop_untimed_points(*run.advice);
  std::ranges::for_each(run.further_advice, drop_untimed_points);
  for (const Sweep& sweep : run.sweeps) {
    if (sweep.values.size() == sweep.cases.size()) continue;
    throw RunFileError("sweeps: there must be one case for each value");
  }
  return run;
}

std::vector<Result> results_from_json(const Json& json) {
  std::vector<Result> results;
  FieldReader::convert_named("results", json, results);
  std::ranges::for_each(results, check_times);
  return results;
}

Run read_run(const std::filesystem::path& path) {
  const std::filesystem::path file = is_directory(path) ? path / "run.json" : path;
  try {
    return run_from_json(parse_run_file(file));
  } catch (const std::exception& error) {
    throw RunFileError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace trainbench
