#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace trainbench {

using MetricLabels = std::map<std::string, std::string>;

struct Gauge {
  std::string_view name;  // without the prefix
  std::string_view help;
};

// Prometheus's text format. It keeps what the node exporter insists on: a metric's lines
// together, each set of labels once, and no timestamps.
class Exposition {
 public:
  // Does nothing without a value. A later value replaces an earlier one.
  void set(const Gauge& gauge, const MetricLabels& labels, std::optional<double> value);
  std::string text() const;

 private:
  struct Family {
    std::string_view help;
    std::map<std::string, double> samples;
  };

  std::map<std::string_view, Family> families_;
};

// Any text as a label's name that promtool accepts: "Git-SHA" gives "label_git_sha".
std::string user_label_name(std::string_view key);

}  // namespace trainbench
