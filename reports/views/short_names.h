#pragma once

// Short names are for people. What programs read, and every command that is to be pasted, keeps
// each back end as it was typed.

#include <set>

#include "reports/statistics/nightly/judgement.h"
#include "reports/views/table.h"

namespace trainbench {

// All that a short name may stand for.
std::set<std::string> labels_in(Runs runs);
// Printable, and no two alike. The latest run decides, and none hides another back end.
ShortNames short_names_of(Runs runs);

// Wherever a back end stands there as a word of its own.
std::string with_short_names(std::string_view text, const ShortNames& names);
void shorten_names(Run& run, const ShortNames& names);
// `runs` are those that were judged.
void shorten_names(Judgement& judgement, std::vector<Run>& runs, const ShortNames& names);

// What each stands for.
TableList short_name_tables(const Run& run);

}  // namespace trainbench
