#pragma once

// What `bench history` says.

#include "reports/statistics/nightly/judgement.h"
#include "reports/views/answers.h"
#include "reports/views/table.h"

namespace trainbench {

// How many runs, and which is the newest.
std::string judgement_subtitle(const Judgement& judgement);
// The worst regression that stands, or else the outcome.
Headline judgement_headline(const Judgement& judgement);
// The outcome, and the worst regressions that stand.
std::vector<Answer> judgement_answers(const Judgement& judgement);
// "Outcome: slower. 1 of 7 series is slower; ..."
std::string judgement_outcome_text(const Judgement& judgement);
// "slower", "accepted", "recovered" or "faster"
std::string change_state_text(const SeriesChange& change);

// What is wrong or missing, what changed, and what differed then.
TableList judgement_change_tables(const Judgement& judgement);
// Every series.
TableList judgement_series_tables(const Judgement& judgement);

}  // namespace trainbench
