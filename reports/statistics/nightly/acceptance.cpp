#include "reports/statistics/nightly/acceptance.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "reports/run/names.h"
#include "reports/run/run_json.h"

namespace trainbench {
namespace {

constexpr int acceptance_schema = 1;

Json acceptance_document(const std::string& text) {
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) {
    return {{"schema", acceptance_schema}, {"accepted", Json::array()}};
  }
  Json document = parse_shallow_json(text);
  if (!document.is_object()) throw RunFileError("it is cut short, or not a JSON object in UTF-8");
  if (!document["schema"].is_number_integer() || !document["accepted"].is_array()) {
    throw RunFileError("it needs a number 'schema' and a list 'accepted'");
  }
  if (document["schema"] > acceptance_schema) {
    throw RunFileError(fmt::format("it has schema {}, and this version reads up to {}; upgrade",
                                   document["schema"].dump(), acceptance_schema));
  }
  return document;
}

}  // namespace

std::vector<Acceptance> parse_acceptances(const std::string& text) {
  const Json document = acceptance_document(text);
  std::vector<Acceptance> all;
  for (const Json& entry : document["accepted"]) {
    const auto member = [&](const char* name) -> std::string {
      if (entry.contains(name) && entry[name].is_string()) {
        // Text that was copied from a page may have no-break spaces.
        return boost::replace_all_copy(entry[name].get<std::string>(), "\xC2\xA0", " ");
      }
      throw RunFileError(fmt::format("entry {} lacks the text '{}'", all.size() + 1, name));
    };
    const std::optional<Verdict> verdict = from_name<Verdict>(member("verdict"));
    if (verdict != Verdict::slower && verdict != Verdict::missing) {
      throw RunFileError(fmt::format("entry {} is neither slower nor missing", all.size() + 1));
    }
    all.push_back({member("series"), member("machine"), *verdict, member("since"),
                   member("since_started"), member("newest_started")});
  }
  return all;
}

std::string with_acceptances(const std::string& text, const std::vector<Acceptance>& more) {
  Json document = acceptance_document(text);
  for (const Acceptance& entry : more) {
    document["accepted"].push_back({{"series", entry.series},
                                    {"machine", entry.machine},
                                    {"verdict", name_of(entry.verdict)},
                                    {"since", entry.since},
                                    {"since_started", entry.since_started},
                                    {"newest_started", entry.newest_started}});
  }
  return json_text(document);
}

}  // namespace trainbench
