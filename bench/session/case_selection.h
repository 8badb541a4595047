#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/measure/job.h"
#include "bench/session/invocation.h"
#include "bench/session/sweep_syntax.h"
#include "reports/statistics/totals.h"

namespace trainbench {

// --filter and --max-gflop.
struct CaseFilter {
  std::vector<std::string> texts;  // in lower case
  std::optional<double> max_gflop;

  bool keeps(const std::string& case_name, const std::string& name, double flops) const;
  // Says what it removed, if anything. Throws InputError if that is all.
  std::optional<Finding> apply(std::vector<SelectedCase>& cases) const;
};

// The cases that the user chose, in the order given. Equal ones merge, and their counts add.
class CaseSelection {
 public:
  void add(SelectedCase selected);
  void add_all(const std::vector<CountedCase>& cases);
  // What one --case or --model stands for.
  void add_named(const std::vector<SweptCase>& cases);
  // Keeps what the file holds besides its cases. Throws InputError.
  std::vector<CountedCase> read_shape_file(const std::string& file, Invocation& invocation);
  // Throws InputError if a shape option was given that no file had a use for.
  void check_shape_options() const;

  // Whether nothing was asked for, so that the default applies.
  bool is_empty() const { return !has_choice_; }
  // The default suite if nothing was chosen. Throws InputError if the filter leaves none.
  const std::vector<SelectedCase>& cases();
  // Puts the notes, the sweeps and the skipped lines into the run that is about to take these
  // cases. Throws InputError if there are none.
  void record_in(Run& run);
  // None unless every case is from a log that tells its times. Several logs count as one job.
  SourceShares source_shares() const;

  // By --math or in any case, even as math=f32.
  bool names_precision();
  // Whether --math lets a saved row with this case through.
  bool keeps_precision(const std::string& case_name) const;

  std::vector<Math> precisions;  // of --math
  bool spells_precision = false;
  ShapeOptions shape_options;
  CaseFilter filter;
  bool is_model = false;  // the cases are a model's, so their weighted total has a meaning
  std::vector<SkippedLine> skipped;
  std::vector<Finding> notes;

 private:
  std::vector<Sweep> kept_sweeps();

  std::vector<std::vector<SweptCase>> swept_;
  std::vector<SelectedCase> cases_;
  std::map<std::string, std::size_t> places_;
  std::optional<std::vector<SelectedCase>> kept_;  // by the filter
  std::vector<const ImportedShapes*> timed_logs_;  // the invocation keeps them
  std::size_t sources_ = 0;
  bool has_choice_ = false;
  bool has_read_stdin_ = false;
  bool has_read_trainer_ = false;
};

}  // namespace trainbench
