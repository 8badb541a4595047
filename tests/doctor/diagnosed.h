#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "bench/doctor/facts/facts_file.h"
#include "bench/doctor/pasted/explanation.h"
#include "bench/doctor/rules/rules.h"
#include "system/process.h"

namespace trainbench::doctor {

inline std::vector<Finding> diagnosed(const std::string& members) {
  return diagnose(parse_facts("{" + members + "}"));
}

inline std::vector<Finding> explained(const std::string& log) { return explain_log(log).findings; }

// A machine may need a variable such as OPENBLAS_CORETYPE, so tests pass it on, and a live doctor
// rightly warns of it.
inline bool warns_of_inherited_variable(const std::string& id, const std::string& message) {
  return id == "environment-changes-results" &&
         current_environment().contains(message.substr(0, message.find('=')));
}

// "id" for an error, "id?" for a warning and "(id)" for a note, in order and joined by spaces.
inline std::string outcome(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += text.empty() ? "" : " ";
    text += finding.severity == Severity::note ? "(" + finding.id + ")" : finding.id;
    text += finding.severity == Severity::warning ? "?" : "";
  }
  return text;
}

// An input, its outcome, and words that the first finding's message or fix must hold.
struct Expected {
  std::string input;
  std::string outcome;
  std::vector<std::string> words;
};

template <class Judge>
void expect_outcomes(const Judge& judge, const std::vector<Expected>& examples) {
  for (const Expected& example : examples) {
    SCOPED_TRACE(example.input);
    const std::vector<Finding> findings = judge(example.input);
    EXPECT_EQ(outcome(findings), example.outcome);
    const std::string text = findings.empty() ? "" : findings[0].message + " " + findings[0].fix;
    for (const std::string& word : example.words) EXPECT_THAT(text, testing::HasSubstr(word));
    for (const Finding& finding : findings) EXPECT_NE(finding.fix, "");
  }
}

}  // namespace trainbench::doctor
