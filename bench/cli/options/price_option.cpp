#include "bench/cli/options/price_option.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {

PriceOption::PriceOption(Options& options) : names_(options.invocation().names) {
  options.value("--price", "BACKEND=PER_HOUR",
                "What an hour costs, such as cpu=0.10,gpu=2.50 or cuda=2.50",
                [this](const std::string& text) { read(text); });
}

void PriceOption::read(const std::string& text) {
  // A label's own variables may hold commas and equals signs.
  const bool is_list = text.find('+') == std::string::npos;
  for (const std::string_view item : is_list ? split(text, ',') : std::vector{trim(text)}) {
    const std::size_t sign = item.rfind('=');
    if (sign == std::string_view::npos) {
      throw InputError(
          fmt::format("expected BACKEND=PER_HOUR, with a decimal point as in "
                      "cuda=2.50, not '{}'",
                      excerpt(text)));
    }
    std::string_view amount = trim(item.substr(sign + 1));
    if (amount.starts_with('$')) amount.remove_prefix(1);
    prices_.emplace_back(trim(item.substr(0, sign)), read_real(std::string(amount), 0, 1e9));
  }
}

// A group such as `eigen` prices its members. The later of two prices holds.
void PriceOption::apply_to(Question& question, const std::vector<SelectedBackend>& known) const {
  std::set<std::string> valid{"cpu", "gpu"};
  for (const SelectedBackend& backend : known) valid.insert(backend.label);
  const std::vector<std::string> built = backend_names(read_manifest());
  for (const auto& [name, price] : prices_) {
    const std::string wanted = lower_case(names_.resolved(name));
    // The price of a GPU is of use where none of its back ends takes part.
    const bool is_of_gpu =
        wanted == "gpu" || (contains(wanted, "cuda") && std::ranges::count(built, wanted) > 0);
    if (is_of_gpu) question.absent_gpu_price = price;
    if (wanted == "gpu") question.gpu_price = price;
    if (wanted == "cpu") question.cpu_price = price;
    bool found = is_of_gpu || wanted == "cpu";
    for (const SelectedBackend& backend : known) {
      if (lower_case(backend.label) == wanted || backend.entry.name == wanted ||
          backend.entry.in_group(wanted)) {
        question.prices[backend.label] = price;
        found = !name.empty();
      }
    }
    if (found) continue;
    throw InputError("--price: " + unknown_name("back end", name, {valid.begin(), valid.end()}));
  }
}

}  // namespace trainbench
