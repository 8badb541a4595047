// Before 12.3, GCC's std::filesystem::path gives narrow text as UTF-8, but reads it through this
// function, as Latin-1 (its bug 95048). Part of every executable, where it replaces the library's.

#include <codecvt>

#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 13

std::codecvt_base::result std::codecvt<wchar_t, char, std::mbstate_t>::do_in(
    state_type& state, const char* from, const char* from_end, const char*& from_next, wchar_t* to,
    wchar_t* to_end, wchar_t*& to_next) const {
  static const std::codecvt_utf8_utf16<wchar_t> utf8;
  return utf8.in(state, from, from_end, from_next, to, to_end, to_next);
}

#endif
