#include "bench/session/named_backends.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/backends/selected_backend.h"
#include "reports/views/short_names.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {

void NamedBackends::add(const std::string& text) {
  constexpr std::size_t max_bytes = 64;
  const std::size_t sign = std::min(text.find('='), text.size());
  const std::string name(trim(std::string_view(text).substr(0, sign)));
  const std::string backend(trim(std::string_view(text).substr(std::min(sign + 1, text.size()))));
  if (name.empty() || backend.empty()) {
    throw InputError(
        fmt::format("expected SHORT=BACKEND, as in old=torch@~/envs/a, not '{}'", excerpt(text)));
  }
  if (name.size() > max_bytes) {
    throw InputError(fmt::format("a short name may have at most {} bytes", max_bytes));
  }
  for (const auto& [other_backend, other_name] : names_) {
    if (other_backend == backend && other_name == name) return;
    if (other_backend == backend) throw InputError(excerpt(backend) + " is given two names");
    if (other_name == name) throw InputError(fmt::format("'{}' names two back ends", name));
  }
  names_[backend] = name;
  backends_.push_back(backend);
}

std::string NamedBackends::resolved(const std::string& text) const {
  const auto found = std::ranges::find(names_, trim(text), &ShortNames::value_type::second);
  if (found == names_.end()) return text;
  return std::ranges::count(backend_names(read_manifest()), found->second) > 0 ? text
                                                                               : found->first;
}

std::vector<std::string> NamedBackends::resolved(const std::vector<std::string>& lists) const {
  if (names_.empty()) return lists;
  std::vector<std::string> values;
  for (const std::string& whole : lists) {
    const std::string list = resolved(whole);
    bool goes_on = false;  // other items stay together, since a place may hold commas
    for (std::size_t start = 0; start <= list.size();) {
      const std::size_t comma = std::min(list.find(',', start), list.size());
      const std::string item = list.substr(start, comma - start);
      const std::string backend = resolved(item);
      if (goes_on && backend == item) {
        values.back() += ',' + item;
      } else if (!item.empty() || start == 0) {
        values.push_back(backend);
        goes_on = backend == item;
      }
      start = comma + 1;
    }
  }
  return values;
}

void NamedBackends::add_to(ShortNames& names, const std::set<std::string>& labels) const {
  for (const auto& [backend, name] : names_) {
    if (!labels.contains(backend)) {
      throw InputError("--name: " +
                       unknown_name("back end", backend, {labels.begin(), labels.end()}));
    }
    if (labels.contains(name) && !names_.contains(name)) {
      throw InputError(fmt::format("--name: '{}' is another back end here", name));
    }
    std::erase_if(names, [&taken = name](const auto& other) { return other.second == taken; });
    names[backend] = name;
  }
}

void NamedBackends::add_to(std::vector<Run>& runs) const {
  if (names_.empty()) return;
  const std::set<std::string> labels = labels_in(runs);
  for (Run& run : runs) add_to(run.short_names, labels);
}

}  // namespace trainbench
