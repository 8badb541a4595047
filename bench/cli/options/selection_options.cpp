#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "bench/cli/options/shared_options.h"
#include "workloads/case/suites.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {

BackendOption::BackendOption(Options& options, std::string default_list)
    : models_(options.invocation().models), default_list_(std::move(default_list)) {
  options.value(
      "--backend", "LIST",
      "Each is NAME[@PLACE][+VARIABLE=VALUE]...; +unset=A,B removes variables (default: " +
          default_list_ + ")",
      [this](const std::string& list) { lists_.push_back(list); });
  options.after_parsing([this, &options] {
    Invocation& invocation = options.invocation();
    lists_ = is_given() ? invocation.names.resolved(lists_) : invocation.names.backends();
    invocation.models.backend_lists = lists_;
  });
}

std::vector<SelectedBackend> BackendOption::selected(const Cpu& cpu) const {
  std::vector<std::string> usual = models_.usual_backends();
  // PyTorch joins a group, and takes the place of a single back end.
  if (usual.empty() || default_list_ == "all") {
    usual.push_back(default_list_);
  } else {
    usual = {"torch"};
  }
  try {
    return select_backends(is_given() ? lists_ : usual, cpu);
  } catch (const InputError& error) {
    throw InputError(std::string("--backend: ") + error.what());
  }
}

void declare_cases(Options& options, CaseSelection& selection) {
  // Each adds its cases once all options are known, since --obs may follow --shapes.
  const auto sources = std::make_shared<std::vector<std::function<void()>>>();
  options.value(
      "--suite", "NAME", "A built-in suite; `bench list` names them (default: default)",
      [&, sources](const std::string& names) {
        for (const std::string_view name : split(names, ',')) {
          selection.is_model |= suite_has_counts(name);
          sources->emplace_back([&, cases = load_suite(name)] { selection.add_all(cases); });
        }
      });
  declare_named_cases(
      options, "One case, such as gemm:m=64,n=128,k=256 or ppo:3dball",
      [&, sources](const std::string& text, NamedCases cases) {
        selection.spells_precision |= contains(replace_all(lower_case(text), " ", ""), "math=");
        sources->emplace_back([&, cases = std::move(cases)] { selection.add_named(cases()); });
      });
  options.value("--shapes", "FILE",
                "A list of cases, CSV, benchdnn file, oneDNN log or ML-Agents YAML; - is stdin",
                [&, sources](const std::string& file) {
                  sources->emplace_back([&, file] {
                    selection.add_all(selection.read_shape_file(file, options.invocation()));
                  });
                });
  declare_precisions(options, "Run the cases in each of these: f32, tf32, bf16, f16",
                     selection.precisions);
  declare_shape_options(options, selection);
  options.after_parsing([&, sources] {
    for (const auto& add_source : *sources) add_source();
    selection.check_shape_options();
  });
}

void declare_named_cases(Options& options, const std::string& case_help,
                         const std::function<void(const std::string& text, NamedCases)>& take) {
  options.value("--case", "CASE",
                fmt::format("{}; m=8..256 sweeps by doubling, and m=64..512+64 in steps, to at "
                            "most {} cases",
                            case_help, max_sweep_cases),
                [take](const std::string& text) {
                  take(text, [cases = parse_swept_case(text)] { return cases; });
                });
  ModelReader& models = options.invocation().models;
  options.value("--model", "MODEL",
                "A PyTorch model: FILE.py[:FUNCTION], torchvision:NAME, timm:NAME or hf:NAME, and "
                "then any ,KEY=VALUE or ,KEY=A..B",
                [&models, take](const std::string& text) {
                  models.announce(text);
                  take(text, [&models, texts = expand_swept_model(text)] {
                    std::vector<SweptCase> cases;
                    for (const SweptText& swept : texts) {
                      cases.push_back({{models.read(swept.text)}, swept.values});
                    }
                    return cases;
                  });
                });
}

void declare_precisions(Options& options, const std::string& help, std::vector<Math>& precisions) {
  options.value("--math", "LIST", help, [&precisions](const std::string& list) {
    const std::vector<std::string> names(math_names.begin(), math_names.end());
    for (const std::string_view name : split(list, ',')) {
      const auto math = Math(choice_index(lower_case(name), names));
      if (std::ranges::count(precisions, math) == 0) precisions.push_back(math);
    }
  });
}

void declare_shape_options(Options& options, CaseSelection& selection) {
  ShapeOptions& shapes = selection.shape_options;
  CaseFilter& filter = selection.filter;
  options.value("--obs", "N", "For trainer YAML: the size of an observation",
                [&](const std::string& text) { shapes.obs = read_size(text); });
  options.value("--act", "N", "For trainer YAML: the size of an action, or how many choices",
                [&](const std::string& text) { shapes.act = read_size(text); });
  options.value("--head", "NAME", "For trainer YAML: gaussian (default) or categorical",
                [&](const std::string& text) {
                  const std::vector<std::string> heads{"gaussian", "categorical"};
                  shapes.head = heads[choice_index(lower_case(text), heads)];
                });
  options.value("--filter", "TEXT", "Only cases with TEXT in their spelling or name; repeatable",
                [&](const std::string& text) { filter.texts.push_back(lower_case(text)); });
  options.value("--max-gflop", "N", "Only cases of at most N GFLOP each",
                [&](const std::string& text) { filter.max_gflop = read_real(text, 0, 1e12); });
}

}  // namespace trainbench
