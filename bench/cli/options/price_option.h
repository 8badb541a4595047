#pragma once

#include <string>
#include <vector>

#include "bench/advise/question.h"
#include "bench/cli/options/options.h"

namespace trainbench {

// --price.
class PriceOption {
 public:
  explicit PriceOption(Options& options);
  // `known` are the back ends of this run and of the saved ones. Throws InputError.
  void apply_to(Question& question, const std::vector<SelectedBackend>& known) const;

 private:
  void read(const std::string& text);

  const NamedBackends& names_;
  std::vector<std::pair<std::string, double>> prices_;
};

}  // namespace trainbench
