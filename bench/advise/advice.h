#pragma once

#include <filesystem>

#include "bench/advise/question.h"
#include "reports/run/run.h"

namespace trainbench {

// A run of `bench advise`, saved elsewhere. Throws InputError.
Run read_sweep(const std::filesystem::path& path);

// Its advice for that case at any batch; or null.
const Advice* saved_advice_for(const Case& the_case, const Run& saved);
// Throws InputError unless the saved sweep answers one of them, and was asked the same there.
void require_same_questions(const std::vector<Question>& questions, const Run& saved);

// Adds an advice to the run, from its own rows and from the GPU rows of the saved sweeps.
void advise(Question question, const std::vector<Run>& saved_sweeps, Run& run);

}  // namespace trainbench
