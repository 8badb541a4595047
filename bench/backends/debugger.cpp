#include "bench/backends/debugger.h"

#include <fmt/format.h>

#include <iostream>

#include "reports/formats/formats.h"
#include "system/host.h"
#include "system/interrupt.h"
#include "system/platform.h"
#include "system/terminal.h"

namespace trainbench {

void wait_for_debugger(const Worker& worker, const std::string& title, const Debugging& debugging) {
  const std::vector<ProcessPlace>& places = worker.connection().places();
  if (debugging.rank >= std::ssize(places)) return;
  Table table{.headings = Headings::above_rows};
  for (const auto& [record, process, folder, variables] : places) {
    const std::string remote =
        record.host == this_host().name ? "" : fmt::format("ssh -t {} ", record.host);
    const bool wanted = debugging.rank.value_or(record.rank) == record.rank;
    table.rows.push_back(
        {{Cell{"Rank", std::to_string(record.rank)}.in_column(name_layout).headed("rank"),
          Cell{"Host", record.host}.in_column(),
          Cell{"Process", std::to_string(process)}.in_column(),
          Cell{"To attach",
               wanted ? fmt::format("{}{} {}", remote, platform.debugger, process) : ""}
              .in_column()}});
  }
  const std::filesystem::path file =
      debugging.continue_file.empty() ? worker.folder() / "continue" : debugging.continue_file;
  std::cerr << fmt::format("\n{} waits for a debugger.\n{}{}Press Enter to go on, or create {}\n",
                           title, table_text(table), platform.debugger_steps, file.string());
  while (!line_was_entered(0.05) && !exists(file)) throw_if_interrupted();
}

}  // namespace trainbench
