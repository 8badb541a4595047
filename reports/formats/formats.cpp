#include "reports/formats/formats.h"

#include "reports/run_json.h"

namespace trainbench {

const std::vector<Format>& formats() {
  static const std::vector<Format> all{
      {"table", render_table}, {"json", render_json}, {"csv", render_csv}};
  return all;
}

std::string render_json(const Run& run) { return json_text(run_json(run)); }

}  // namespace trainbench
