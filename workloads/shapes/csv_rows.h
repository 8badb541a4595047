#pragma once

// Rows, cells and numbers as spreadsheets save them.

#include <string>
#include <string_view>
#include <vector>

namespace trainbench {

// Takes the first row off the text. Its cells are trimmed, and quoted ones may span lines.
// Throws InputError.
std::vector<std::string> take_row(std::string_view& text, char separator);

// "1,024", "1 024", "1024.0" and "1.024E+03" are all "1024"; what is no whole number is returned
// as it is. Throws InputError if it can be read in two ways.
std::string plain_whole_number(std::string_view text, char separator = ',');

}  // namespace trainbench
