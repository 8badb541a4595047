#pragma once

// Each case over several runs, and what changed between them.

#include "reports/views/table.h"

namespace trainbench {

struct HistoryPoint {
  std::size_t run = 0;
  const Result* row = nullptr;  // it has a time, or is wrong or failed
  std::string change;           // of its kernel or its definition, since the last time
};

// One back end on one model of CPU. Not on one host: CI machines have a new name every night.
struct HistoryLine {
  std::string name;
  std::vector<HistoryPoint> points;
};

struct CaseHistory {
  std::string title;
  std::vector<HistoryLine> lines;
};

// A run whose drivers, libraries or settings are not those last seen with that CPU.
struct EnvironmentChange {
  std::size_t run = 0;
  std::vector<Difference> differences;
};

struct History {
  Runs runs;
  std::vector<CaseHistory> cases;
  std::vector<EnvironmentChange> changes;
};

History history_of(Runs runs);
// Its start and its labels.
std::string run_caption(const Run& run);
// The changes, numbered from 1, the latest first.
Table change_table(const History& history);
// Each series' latest time against its past.
Table trend_table(const History& history);
// The series of the newest run whose time has grown most, if any has by a tenth.
std::optional<Answer> trend_answer(const History& history);

}  // namespace trainbench
