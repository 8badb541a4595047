#include "bench/modules/model_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/backends/environment.h"
#include "bench/modules/reading_process.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

ReadingOptions reading_options(const ModelReader& reader) {
  const Cpu cpu = this_cpu();
  std::vector<SelectedBackend> named = select_backends(reader.backend_lists, cpu);
  const auto is_python = [](const SelectedBackend& it) { return it.entry.is_python(); };
  const bool has_native = named.empty() || !std::ranges::all_of(named, is_python);
  named.push_back(select_backends({"torch"}, cpu).at(0));
  const SelectedBackend& pytorch = *std::ranges::find_if(
      named, [&](const auto& it) { return is_python(it) && it.entry.name.starts_with("torch"); });
  if (!pytorch.entry.unavailable.empty()) throw InputError(pytorch.entry.unavailable);

  const Settings settings = reader.settings != nullptr ? *reader.settings : Settings();
  const int threads = settings.threads.empty() ? cpu.default_threads() : settings.most_threads();
  return {without_allocator_tuning(pytorch), std::min(threads, cpu.usable_cores()), settings.seed,
          settings.timeout_seconds, has_native || reader.always_exports};
}

Case case_of(std::shared_ptr<const UserModel> model, const std::string& keys) {
  return with_keys({Model::of_user(std::move(model))}, keys);
}

}  // namespace

void ModelReader::announce(const std::string& text) {
  const ModelSource source = parse_model_source(text);
  case_of(std::make_shared<UserModel>(), source.case_keys);
  if (source.file.empty()) return;
  functions_[source.file].insert(source.name);
  for (const auto& [file, functions] : functions_) {
    if (file == source.file || file.stem() != source.file.stem()) continue;
    throw InputError(fmt::format("{} and {} would both be custom:{}; rename one", file.string(),
                                 source.file.string(), file.stem().string()));
  }
}

Case ModelReader::read(const std::string& text) {
  try {
    const ModelSource source = parse_model_source(text);
    return cases_.emplace_back(case_of(model_of(source), source.case_keys));
  } catch (const InputError& error) {
    throw InputError(fmt::format("--model {}: {}", excerpt(text), error.what()));
  }
}

Case ModelReader::saved_case(const std::string& spelling) {
  if (!Model::is_users(spelling)) return parse_case(spelling);
  for (const Case& the_case : cases_) {
    if (spell(the_case) == spelling) return the_case;
  }
  if (!spelling.starts_with(Model::of_a_file)) return read(spelling);
  throw InputError(fmt::format("the saved run has {}: name its file and keys with --model FILE.py",
                               excerpt(spelling)));
}

std::vector<std::string> ModelReader::usual_backends() const {
  if (by_spelling_.empty()) return {};
  return {sees_gpu_ ? "torch,torch-cuda" : "torch"};
}

std::string ModelReader::spelt_origin(const ModelSource& source) const {
  if (source.file.empty()) return source.library + ':' + source.name;
  const bool is_one_of_several =
      functions_.contains(source.file) && functions_.at(source.file).size() > 1;
  return fmt::format("{}:{}{}", Model::of_a_file, source.file.stem().string(),
                     is_one_of_several ? ",function=" + source.name : "");
}

std::shared_ptr<const UserModel> ModelReader::model_of(const ModelSource& source) {
  const std::string request = fmt::format("{} {}", spelt_origin(source), source.keys);
  if (by_request_.contains(request)) return by_request_.at(request);

  auto [model, spelt_keys, sees_gpu] = read_in_python(source, reading_options(*this));
  sees_gpu_ = sees_gpu;
  model.spelling = spelt_origin(source) + spelt_keys;
  model.option = source.origin + spelt_keys;
  if (digests.try_emplace(model.spelling, model.digest).first->second != model.digest) {
    throw InputError(
        "its structure or inputs have changed since the run began, so new times would not belong "
        "with the old; start a new run");
  }
  model.with_batch = [this, source](Index batch) {
    ModelSource resized = source;
    resized.keys["batch"] = std::to_string(batch);
    return model_of(resized);
  };
  // A key may have been given its default, and equal cases must be one object.
  const auto read = std::make_shared<const UserModel>(std::move(model));
  return by_request_[request] = by_spelling_.try_emplace(read->spelling, read).first->second;
}

}  // namespace trainbench
