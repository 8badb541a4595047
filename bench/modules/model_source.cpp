#include "bench/modules/model_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/run/spelling.h"
#include "workloads/input_error.h"
#include "workloads/models/model.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

void read_keys(std::string_view text, ModelSource& source) {
  for (const std::string_view item : split_keys(text)) {
    const std::size_t sign = item.find('=');
    const std::string key(trim(item.substr(0, sign)));
    if (sign == std::string::npos || key.empty()) {
      throw InputError(fmt::format("expected key=value, not '{}'", excerpt(item)));
    }
    if (key == "optimizer" || key == "math" || key == "data") {
      source.case_keys += fmt::format(",{}", item);
    } else if (!source.keys.emplace(key, trim(item.substr(sign + 1))).second) {
      throw InputError(excerpt(key) + " is given twice");
    }
  }
}

// A folder's name may hold anything, so a path ends at the first ".py" that makes a file of it.
std::size_t end_of_path(const std::string& text) {
  constexpr std::string_view extension = ".py";
  std::size_t first = std::string::npos;
  for (std::size_t at = text.find(extension); at != std::string::npos;
       at = text.find(extension, at + 1)) {
    const std::size_t end = at + extension.size();
    if (end < text.size() && text[end] != ':' && text[end] != ',') continue;
    std::error_code unusable;
    if (std::filesystem::is_regular_file(text.substr(0, end), unusable)) return end;
    first = std::min(first, end);
  }
  if (first != std::string::npos)
    throw InputError("there is no file " + excerpt(text.substr(0, first)));
  const bool is_builtin = std::ranges::any_of(Model::spelt_with(Model::name), [&](const auto& it) {
    const std::string_view name = split(text, ',')[0];
    return name == it.first || name == "model:" + it.first;
  });
  throw InputError(fmt::format(
      "expected FILE.py[:FUNCTION], torchvision:NAME, timm:NAME or hf:NAME, not '{}'{}",
      excerpt(text), is_builtin ? "; a built-in model goes with --case model:NAME" : ""));
}

}  // namespace

ModelSource parse_model_source(const std::string& text) {
  constexpr std::size_t most_bytes = 4096;
  if (text.size() > most_bytes) throw InputError(fmt::format("at most {} bytes", most_bytes));
  ModelSource source;
  std::size_t name_start = text.find(':');
  const std::string prefix = lower_case(text.substr(0, name_start));
  if (name_start != std::string::npos && std::ranges::count(Model::libraries, prefix) > 0) {
    source.library = prefix;
  } else {
    name_start = end_of_path(text);
    source.file = std::filesystem::absolute(text.substr(0, name_start)).lexically_normal();
    source.name = "build";
  }
  const std::size_t keys_start = std::min(text.find(',', name_start), text.size());
  source.origin = text.substr(0, keys_start);
  if (keys_start > name_start) source.name = trim(source.origin.substr(name_start + 1));
  if (source.name.empty()) throw InputError("expected a name after the colon");
  read_keys(std::string_view(text).substr(keys_start), source);
  return source;
}

}  // namespace trainbench
