#pragma once

#include <istream>
#include <optional>
#include <string>
#include <string_view>

#include "workloads/tensor.h"

namespace trainbench {

// The lines of a stream of any length, in bounded memory. A line ends with LF, CRLF or CR.
class LineReader {
 public:
  // Throws InputError if the stream starts as something other than UTF-8 text does.
  LineReader(std::istream& stream, std::string file);

  // Valid until the next call. Throws InputError for a line beyond the limit.
  std::optional<std::string_view> next();
  // Of the last line, as editors count: a progress bar's CR starts no new line in a file of LFs.
  Index number() const { return number_; }

 private:
  bool read_more();

  std::istream& stream_;
  std::string file_;
  std::string buffer_;
  std::size_t start_ = 0;
  Index line_feeds_ = 0;
  Index lines_ = 0;
  Index number_ = 0;
};

// Takes the first line off a text whose lines end with LF.
std::string_view take_line(std::string_view& text);
// Takes the first word off a line; empty at its end.
std::string_view take_word(std::string_view& line);

}  // namespace trainbench
