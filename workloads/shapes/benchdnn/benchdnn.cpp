#include "workloads/shapes/benchdnn/benchdnn.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "workloads/shapes/benchdnn/benchdnn_options.h"
#include "workloads/shapes/benchdnn/benchdnn_words.h"
#include "workloads/shapes/onednn/descriptor.h"
#include "workloads/shapes/reading/limits.h"
#include "workloads/shapes/reading/numbers.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

struct NamedDescriptor {
  std::string descriptor;
  std::string name;
  Index count = 1;
};

// ic3ih84oc32kh8n"conv1*4"
NamedDescriptor split_name(std::string_view word) {
  const std::string lower = lower_case(word);
  std::size_t at = lower.find('n');
  // In the early form of a matmul, m16n768k768, the first n is a size.
  if (at != lower.npos && lower.rfind('m', at) != lower.npos &&
      has_digit_at(lower, lower.rfind('m', at) + 1)) {
    at = lower.find('n', at + 1);
  }
  NamedDescriptor named{lower.substr(0, at)};
  if (named.descriptor.ends_with('_')) named.descriptor.pop_back();
  if (at == lower.npos) return named;
  named.name = replace_all(word.substr(at + 1), "\"", "");
  const std::size_t star = named.name.rfind('*');
  Index count = 0;
  if (star != lower.npos && read_number(named.name.substr(star + 1), count) && count > 0) {
    named.count = count;
    named.name.erase(star);
  }
  return named;
}

PrimitiveKind descriptor_kind(const std::string& driver, std::string_view descriptor) {
  if (driver == "conv") return PrimitiveKind::convolution;
  if (driver == "ip") return PrimitiveKind::inner_product;
  if (driver == "matmul") return PrimitiveKind::matmul;
  if (driver == "deconv") throw Inexpressible("a transposed convolution");
  if (driver == "rnn" || contains(descriptor, "sic")) throw Inexpressible("a recurrent layer");
  if (!driver.empty()) throw Inexpressible(fmt::format("no case does the work of --{}", driver));
  if (has_digit_at(descriptor, 0) || (!contains(descriptor, "c") && contains(descriptor, "n"))) {
    return PrimitiveKind::matmul;
  }
  const bool has_window = descriptor.find_first_of("gkps") != descriptor.npos ||
                          contains(descriptor, "oh") || contains(descriptor, "ow");
  return has_window ? PrimitiveKind::convolution : PrimitiveKind::inner_product;
}

class BatchReader {
 public:
  BatchReader(const ShapeOptions& options, ShapeCollector& collector)
      : read_file_(options.read_batch), collector_(collector) {}

  void read(const std::filesystem::path& path, std::string_view text) {
    open_files_.push_back(path.lexically_normal());
    if (std::ranges::count(folders_, open_files_.back().parent_path()) == 0) {
      folders_.push_back(open_files_.back().parent_path());
    }
    const std::string outer_file = collector_.file();
    collector_.set_file(path.string());
    read_words(text);
    collector_.set_file(outer_file);
    open_files_.pop_back();
  }

 private:
  void read_words(std::string_view text) {
    const bool has_commands = has_benchdnn_command(text);
    Index other_lines = 0;
    BenchdnnWord first_other;
    for (Index number = 0; !text.empty();) {
      const BenchdnnWords words = take_continued_line(text, number);
      const auto commands = has_commands ? benchdnn_commands(words) : std::vector<BenchdnnWords>();
      for (const BenchdnnWords& arguments : commands) {
        options_ = {};
        for (const auto& [word, line] : arguments) read_word(word, line);
      }
      if (!commands.empty() || words.empty()) continue;
      if (!has_commands || starts_like_benchdnn(words[0].text)) {
        for (const auto& [word, line] : words) read_word(word, line);
      } else if (other_lines++ == 0) {
        first_other = words[0];
      }
    }
    if (other_lines == 0) return;
    collector_.note(
        fmt::format("lines that do not call benchdnn are ignored: {}, from line {} ('{}')",
                    other_lines, first_other.line, excerpt(first_other.text)));
  }

  void read_word(const std::string& word, Index line) {
    constexpr std::string_view batch = "--batch=";
    if (lower_case(word).starts_with(batch)) return read_nested(word.substr(batch.size()), line);
    collector_.at_line(line, [&] {
      try {
        word.starts_with('-') ? read_option(word) : read_descriptor(word, line);
      } catch (const InputError& error) {
        throw InputError(fmt::format("'{}': {}", excerpt(word), error.what()));
      }
    });
  }

  void read_option(const std::string& word) {
    if (word.starts_with("--") && options_.apply(lower_case(word))) return;
    collector_.note(fmt::format("{} is ignored", excerpt(word.substr(0, word.find('=')))));
  }

  void read_descriptor(const std::string& word, Index line) {
    const NamedDescriptor named = split_name(word);
    const PrimitiveKind kind = descriptor_kind(options_.driver, named.descriptor);
    if (options_.is_sparse) throw Inexpressible("a sparse tensor");
    if (options_.has_fused_convolution) throw Inexpressible("two fused convolutions");
    problems_ += options_.combinations(kind);
    if (problems_ > max_batch_problems) {
      throw InputError(fmt::format("descriptors and their options may give at most {} problems",
                                   max_batch_problems));
    }
    if (named.count > 1) collector_.note("a name that ends in *N gives the count N");
    // Options that make no difference here must not multiply the count.
    std::set<std::string> seen;
    for (const PrimitiveCall& call : options_.calls(kind, named.descriptor)) {
      try {
        const CountedCase counted = case_of(call, collector_);
        if (!seen.insert(spell(counted.the_case)).second) continue;
        collector_.add({counted.the_case, checked_product(counted.count, named.count), named.name});
      } catch (const Inexpressible& reason) {
        if (seen.insert(reason.what()).second) collector_.skip(line, reason.what());
      }
    }
  }

  void read_nested(const std::string& name, Index line) {
    const auto refusal = [&](const std::string& cause) {
      return error_at(collector_.file(), line, fmt::format("--batch={}: {}", excerpt(name), cause));
    };
    if (open_files_.size() > max_batch_depth) {
      throw refusal(fmt::format("files may be nested at most {} deep", max_batch_depth));
    }
    for (const std::filesystem::path& folder : folders_) {
      const std::filesystem::path path = (folder / name).lexically_normal();
      const std::optional<std::string> text = read_file_(path);
      if (!text) continue;
      if (std::ranges::count(open_files_, path) > 0) {
        throw refusal("a cycle: that file is already being read");
      }
      nested_bytes_ += text->size();
      if (++nested_files_ > max_batch_files || nested_bytes_ > max_text_bytes) {
        throw refusal(fmt::format("at most {} files and {} MiB may be included in all",
                                  max_batch_files, max_text_bytes >> 20));
      }
      return read(path, *text);
    }
    throw refusal("no such file here, or beside the files read so far");
  }

  decltype(ShapeOptions::read_batch) read_file_;
  ShapeCollector& collector_;
  BenchdnnOptions options_;
  std::vector<std::filesystem::path> open_files_;
  std::vector<std::filesystem::path> folders_{""};
  int nested_files_ = 0;
  std::size_t nested_bytes_ = 0;
  double problems_ = 0;
};

}  // namespace

void read_benchdnn(std::string_view text, const ShapeOptions& options, ShapeCollector& collector) {
  BatchReader(options, collector).read(std::string(collector.file()), text);
}

}  // namespace trainbench
