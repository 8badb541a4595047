#pragma once

#include "reports/views/table.h"

namespace trainbench {

// What a run found, as its kind calls for, in the terminal's order.
TableList run_tables(const Run& run);
// The machine and the back ends, for pages.
TableList environment_tables(const Run& run);

// The parts of run_tables().
TableList machine_lines(const Run& run);
TableList timing_tables(const Run& run);
TableList verification_tables(const Run& run);
TableList model_tables(const Run& run);
TableList total_tables(const Run& run);
TableList comparison_tables(const Run& run);
TableList self_check_tables(const Run& run);
TableList training_tables(const Run& run);
TableList play_lines(const Run& run);
TableList advice_tables(const Run& run);

// What the totals add up, which is never a whole step of a model.
std::string totals_title(const Run& run);
// "41.0% of the log's wall time"; empty if that is unknown.
std::string coverage_text(const Total& total);

}  // namespace trainbench
