#include <fmt/format.h>

#include <algorithm>

#include "bench/doctor/rules/rules.h"
#include "bench/doctor/tables/compatibility.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench::doctor {
namespace {

void judge_host_compiler(Diagnosis& diagnosis) {
  const MachineFacts& facts = diagnosis.facts;
  const Compiler& compiler = facts.host_compiler;
  if (!compiler.name || !compiler.version) return;
  if (const Names known{"gcc", "clang", "apple-clang", "msvc"};
      std::ranges::count(known, *compiler.name) == 0) {
    diagnosis.raise({"unknown-fact", Severity::note,
                     fmt::format("The host compiler '{}' is unknown{}", excerpt(*compiler.name),
                                 did_you_mean(*compiler.name, known))});
  }
  const auto& nvcc = facts.toolkit.nvcc;
  // A back end that is built already is not stopped; the next build is.
  const bool built = std::ranges::any_of(facts.backends,
                                         [](const Build& build) { return build.cuda.has_value(); });
  const auto raise = [&](const char* bound, const Version& limit, const Values& values) {
    diagnosis.raise(
        {"host-compiler-unsupported", built ? Severity::warning : stopping_gpu(facts),
         fmt::format("The host compiler is {} {}, and the {} that CUDA {} accepts is {}.",
                     *compiler.name, compiler.version->text, bound,
                     nvcc ? nvcc->prefix(2).text : "here", limit.text),
         values, built ? Names() : gpu_backends(facts)});
  };
  const auto newest = newest_host_compiler(facts);
  if (newest && older(*newest, *compiler.version)) {
    raise("newest", *newest, newest_compiler_values(*compiler.name, *newest));
  }
  const ToolkitRow* row = nvcc ? toolkit_row(*nvcc) : nullptr;
  // A major below 19 may as well be Visual Studio's own version number.
  if (compiler.name == "msvc" && compiler.version->part(0) == 19 && row && row->oldest_msvc &&
      older(*compiler.version, *row->oldest_msvc)) {
    raise("oldest", *row->oldest_msvc, {{"oldest_msvc", row->oldest_msvc->text}});
  }
}

}  // namespace

std::optional<Version> newest_host_compiler(const MachineFacts& facts) {
  auto limits = facts.toolkit.newest_compilers;
  if (const ToolkitRow* row = facts.toolkit.nvcc ? toolkit_row(*facts.toolkit.nvcc) : nullptr) {
    limits.insert(row->newest_compilers.begin(), row->newest_compilers.end());
  }
  const auto found = limits.find(facts.host_compiler.name.value_or(""));
  if (found == limits.end()) return std::nullopt;
  return found->second;
}

void judge_toolkit(Diagnosis& diagnosis) {
  judge_host_compiler(diagnosis);
  const Toolkit& toolkit = diagnosis.facts.toolkit;
  const bool described_itself = toolkit.gpu_code && !toolkit.newest_compilers.empty();
  const Version& newest = tables().toolkits.back().cuda;
  if (toolkit.nvcc && older(newest, *toolkit.nvcc) && !described_itself) {
    diagnosis.raise({"newer-than-tables", Severity::note,
                     fmt::format("CUDA {} is newer than this program's tables, which end at {}.",
                                 toolkit.nvcc->text, newest.text)});
  }
}

}  // namespace trainbench::doctor
