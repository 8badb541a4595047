#include "reports/run/names.h"
#include "reports/run/run_fields.h"
#include "reports/run/run_json.h"

namespace trainbench {
namespace {

struct FieldWriter {
  Json members = Json::object();

  template <class Value>
  static Json convert(const Value& value) {
    if constexpr (Named<Value>) {
      return name_of(value);
    } else if constexpr (requires { value.has_value(); }) {
      return value ? convert(*value) : Json();
    } else if constexpr (std::is_constructible_v<Json, Value>) {
      return value;
    } else if constexpr (requires { value.begin(); }) {
      Json array = Json::array();
      for (const auto& element : value) array.push_back(convert(element));
      return array;
    } else {
      FieldWriter writer;
      // describe() takes a mutable record for the reader's sake; a writer only reads it.
      describe(writer, const_cast<Value&>(value));
      return std::move(writer.members);
    }
  }

  void field(const std::string& name, const auto& value) { members[name] = convert(value); }
  void extra(const std::string& name, const auto& value) { field(name, value); }

  void rare(const std::string& name, const auto& value) {
    if constexpr (requires { value.empty(); }) {
      if (!value.empty()) field(name, value);
    } else if (value) {
      field(name, value);
    }
  }

  void merged(const std::string& /*sign*/, auto& record) {
    if (record) describe(*this, *record);
  }

  void field(const std::string& name, const Estimate& estimate) {
    extra(name, std::optional(estimate));
  }

  void extra(const std::string& name, const std::optional<Estimate>& estimate) {
    members[name] = estimate ? Json(estimate->value) : Json();
    members[name + "_low"] = estimate ? Json(estimate->low) : Json();
    members[name + "_high"] = estimate ? Json(estimate->high) : Json();
  }

  void object(const std::string& name, const auto& describe_members) {
    FieldWriter writer;
    describe_members(writer);
    members[name] = std::move(writer.members);
  }
};

}  // namespace

Json run_json(const Run& run) { return FieldWriter::convert(run); }

Json results_json(const std::vector<Result>& results) { return FieldWriter::convert(results); }

Json findings_json(const std::vector<Finding>& findings) { return FieldWriter::convert(findings); }

Json skipped_json(const std::vector<SkippedLine>& skipped) { return FieldWriter::convert(skipped); }

std::string json_text(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string valid_utf8(const std::string& text) { return Json::parse(json_text(text)); }

}  // namespace trainbench
