#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "workloads/case/case.h"
#include "workloads/case/workload_list.h"
#include "workloads/input_error.h"
#include "workloads/models/user_model.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

Problem blank_problem(std::string_view name) {
  const std::vector<std::string> names = workload_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError(unknown_name("workload", name, names));
  return blank_problems()[found - names.begin()];
}

// What a case is before its keys are applied: the workload's defaults, or a preset.
Case starting_point(std::string_view workload, std::string_view preset) {
  Case start{.problem = blank_problem(workload), .preset = std::string(preset)};
  if (preset.empty()) return start;
  const auto presets = presets_of(workload);
  if (presets.empty())
    throw InputError(fmt::format("expected key=value, not '{}'", excerpt(preset)));
  std::vector<std::string> names;
  for (const auto& [name, problem] : presets) {
    names.push_back(name);
    if (name != preset) continue;
    start.problem = problem;
    return start;
  }
  throw InputError(unknown_name(workload == Model::name ? "model" : "preset", preset, names));
}

std::vector<Field> case_fields(Case& the_case) {
  std::vector<Field> fields = std::visit([](auto& it) { return it.fields(); }, the_case.problem);
  fields.push_back(choice_field("math", the_case.math, {math_names.begin(), math_names.end()}));
  fields.push_back(choice_field("data", the_case.data, {"resident", "host"}));
  return fields;
}

void assign_fields(const std::vector<Field>& fields, const std::vector<std::string_view>& items) {
  std::vector<std::string> keys(fields.size());
  std::ranges::transform(fields, keys.begin(), &Field::key);
  std::set<std::string_view> seen;
  for (const std::string_view item : items) {
    if (item.empty()) continue;
    const std::vector<std::string_view> sides = split(item, '=');
    if (sides.size() != 2) {
      const bool is_group = item.size() == 3 && item.find_first_not_of("0123456789") == item.npos;
      throw InputError(fmt::format("expected key=value, not '{}'{}", excerpt(item),
                                   is_group ? "; write numbers without thousands separators" : ""));
    }
    const auto field = std::ranges::find(fields, sides[0], &Field::key);
    if (field == fields.end()) throw InputError(unknown_name("key", sides[0], keys));
    if (!seen.insert(sides[0]).second) throw InputError(field->key + " is given twice");
    try {
      field->read(sides[1]);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", excerpt(item), error.what()));
    }
  }
  for (const Field& field : fields) {
    if (field.spell().empty()) throw InputError(fmt::format("'{}' is missing", field.key));
  }
}

Case parse_lower_case(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string_view workload = trim(text.substr(0, colon));
  if (Model::is_users(workload)) {
    throw InputError(workload == Model::of_a_file ? "name its file with --model FILE.py"
                                                  : "name it with --model, not as a case");
  }
  std::vector<std::string_view> items =
      split(colon == std::string_view::npos ? "" : text.substr(colon + 1), ',');
  const bool has_preset = items[0].find('=') == std::string_view::npos;
  Case the_case = starting_point(workload, has_preset ? std::exchange(items[0], "") : "");
  // A model's keys depend on which one it is.
  if (workload == Model::name && the_case.preset.empty()) Model{}.validate();
  assign_fields(case_fields(the_case), items);
  std::visit(
      [&](const auto& problem) {
        if constexpr (requires { problem.validate(); }) problem.validate();
      },
      the_case.problem);
  if (tensor_bytes(the_case) > 0x1p62) throw InputError("its sizes overflow 64 bits");
  return the_case;
}

}  // namespace

Case parse_case(std::string_view text) {
  try {
    return parse_lower_case(lower_case(text));
  } catch (const InputError& error) {
    throw InputError(fmt::format("case '{}': {}", excerpt(text), error.what()));
  }
}

Case with_keys(Case the_case, std::string_view keys) {
  assign_fields(case_fields(the_case), split(lower_case(keys), ','));
  return the_case;
}

std::string_view workload_name(const Case& the_case) {
  return std::visit([](const auto& problem) { return problem.name; }, the_case.problem);
}

std::map<std::string, std::string> spell_fields(const Case& the_case) {
  Case copy = the_case;
  std::map<std::string, std::string> values;
  for (const Field& field : case_fields(copy)) values[field.key] = field.spell();
  // A key that came later is left out at its default, so that earlier cases keep their fields.
  const auto* conv = std::get_if<Conv>(&the_case.problem);
  if (conv != nullptr && conv->pad_after() == conv->pad) values.erase("extra_pad");
  return values;
}

std::string spell(const Case& the_case) {
  Case copy = the_case;
  const auto* model = std::get_if<Model>(&the_case.problem);
  const std::string_view workload = model ? model->spelt_workload() : workload_name(the_case);
  const UserModel* user = user_model(the_case);
  Case start = user ? Case{Model::of_user(model->user)} : starting_point(workload, the_case.preset);
  const std::vector<Field> fields = case_fields(copy);
  const std::vector<Field> defaults = case_fields(start);
  std::string text = user ? user->spelling : the_case.preset;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::string value = fields[i].spell();
    if (value == defaults[i].spell()) continue;
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", fields[i].key, value);
  }
  return user ? text : fmt::format("{}:{}", workload, text);
}

std::pair<std::string, std::string> selecting_option(const Case& the_case) {
  const UserModel* user = user_model(the_case);
  if (user == nullptr) return {"--case", spell(the_case)};
  return {"--model", user->option + spell(the_case).substr(user->spelling.size())};
}

}  // namespace trainbench
