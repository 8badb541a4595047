#pragma once

namespace trainbench {

// Whether more ranks share a case's batch, or each takes one of that size.
enum class Scaling { strong, weak };

}  // namespace trainbench
