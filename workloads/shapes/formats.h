#pragma once

// One importer a format. Each throws InputError. A `text` has had its line ends made LF.

#include <string_view>

#include "workloads/shapes/collector.h"
#include "workloads/shapes/line_reader.h"

namespace trainbench {

bool starts_like_case(std::string_view line);
void read_case_list(std::string_view text, ShapeCollector& collector);

// `commented` lets the header stand behind a #, as NumPy writes it.
bool has_csv_header(std::string_view text, bool commented);
void read_csv(std::string_view text, ShapeCollector& collector);

bool starts_like_benchdnn(std::string_view line);
void read_benchdnn(std::string_view text, const ShapeOptions& options, ShapeCollector& collector);

bool is_trainer_section(std::string_view line);
void read_trainer_yaml(std::string_view text, const ShapeOptions& options,
                       ShapeCollector& collector);

bool is_onednn_line(std::string_view line);
// `first` is the line that `lines` gave last.
void read_onednn_log(std::string_view first, LineReader& lines, ShapeCollector& collector);

}  // namespace trainbench
