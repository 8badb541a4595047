#include "bench/cli/options/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "bench/measure/reproduce.h"
#include "bench/protocol/messages.h"
#include "bench/session/session.h"
#include "workloads/field.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {

struct Options::State {
  CLI::App app;
  Invocation* invocation = nullptr;
  std::string footer;  // printed by us, since CLI11 would reflow its columns
  std::vector<std::string> names{"--help", "--version"};
  std::vector<std::function<void()>> finishers;

  CLI::Option* add(const std::string& name, const std::string& help, const Reader& read) {
    names.push_back(name);
    const auto read_all = [name, read](const CLI::results_t& words) {
      try {
        std::ranges::for_each(words, read);
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", name, error.what()));
      }
      return true;
    };
    return app.add_option(name, read_all, help)->take_all()->trigger_on_parse();
  }
};

Options::Options(const std::string& command, const std::string& about, Invocation& invocation)
    : state_(std::make_unique<State>()) {
  const std::vector<std::string>& arguments = invocation.arguments;
  invocation.command_line = command + (arguments.empty() ? "" : ' ' + shell_line(arguments));
  state_->invocation = &invocation;
  state_->app.name(command)->description(about)->allow_extras();
  state_->app.allow_windows_style_options(false);  // /data is a path
  state_->app.set_version_flag("--version",
                               fmt::format("trainbench {} (result schema {}, worker protocol {})",
                                           version(), schema_version, protocol::version),
                               "Print the version and exit");
  state_->app.get_formatter()->column_width(26);
}

Options::~Options() = default;

void Options::value(const std::string& name, const std::string& value_name, const std::string& help,
                    const Reader& read) {
  state_->add(name, help, read)->option_text(value_name);
}

void Options::optional_value(const std::string& name, const std::string& value_name,
                             const std::string& help, const Reader& read) {
  // CLI11 stands one of these in for a value that is left out.
  const auto read_if_given = [read](const std::string& text) {
    read(text == "true" || text == "{}" ? "" : text);
  };
  state_->add(name, help, read_if_given)->option_text("[" + value_name + "]")->expected(0, 1);
}

void Options::values(const std::string& name, const std::string& value_name,
                     const std::string& help, const Reader& read) {
  state_->add(name, help, read)
      ->option_text(value_name + "...")
      ->allow_extra_args()
      ->expected(1, -1);
}

void Options::flag(const std::string& name, const std::string& help, bool& given) {
  state_->names.push_back(name);
  state_->app.add_flag(name, given, help);
}

void Options::operands(const std::string& name, const std::string& help,
                       std::vector<std::string>& words) {
  state_->app.add_option(name, words, help)->option_text(" ");
}

void Options::format(const std::vector<std::string>& names, std::string& chosen) {
  chosen = names[0];
  value("--format", "NAME", fmt::format("What stdout gets: {}", fmt::join(names, ", ")),
        [names, &chosen](const std::string& text) {
          chosen = names[choice_index(lower_case(text), names)];
        });
}

void Options::footer(const std::string& text) { state_->footer = text; }

void Options::after_parsing(std::function<void()> finish) {
  state_->finishers.push_back(std::move(finish));
}

void Options::parse() {
  std::vector<std::string> reversed = state_->invocation->arguments;
  std::ranges::reverse(reversed);
  try {
    state_->app.parse(reversed);
  } catch (const CLI::CallForHelp&) {
    std::cout << state_->app.help() << state_->footer;
    throw HelpShown();
  } catch (const CLI::Success& request) {
    state_->app.exit(request);
    throw HelpShown();
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  for (const std::string& word : state_->app.remaining()) {
    if (word == "--") continue;
    const std::string name = excerpt(word.substr(0, word.find('=')));
    const std::string problem =
        word.starts_with('-')
            ? fmt::format("unknown option '{}'{}", name, did_you_mean(name, state_->names))
            : fmt::format("unexpected argument '{}'.", excerpt(word));
    throw InputError(fmt::format("{} See {} --help", problem, state_->app.get_name()));
  }
  for (const auto& finish : state_->finishers) finish();
}

bool Options::is_given(const std::string& name) const { return state_->app.count(name) > 0; }

Invocation& Options::invocation() { return *state_->invocation; }

void read_counts(const std::string& list, int most, std::vector<int>& counts) {
  for (const std::string_view text : split(list, ',')) {
    const auto count = static_cast<int>(read_size(text, 1, most));
    if (std::ranges::count(counts, count) == 0) counts.push_back(count);
  }
}

double read_real(const std::string& text, double least, double most) {
  double value = 0;
  if (!CLI::detail::lexical_cast(text, value) || !(value >= least && value <= most)) {
    throw InputError(
        fmt::format("expected a number from {} to {}, not '{}'", least, most, excerpt(text)));
  }
  return value;
}

double read_percent(const std::string& text) {
  return read_real(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)), 0, 1000) / 100;
}

}  // namespace trainbench
