#pragma once

namespace trainbench {

// A standard stream that is closed gets a descriptor on which every call fails, since the next file
// to be opened would otherwise take its number, and its text. A console is set to show UTF-8.
void prepare_standard_streams();

// The terminal's width, or 0 if stderr is not a terminal that can redraw a line.
int stderr_columns();

// Whether a line came on standard input in that time. Its end is no line.
bool line_was_entered(double timeout_seconds);

}  // namespace trainbench
