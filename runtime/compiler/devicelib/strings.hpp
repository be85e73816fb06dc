// The functions of <cstring>, <cctype> and <cstdlib> that keep no state, in the "C" locale.
#pragma once

#include <cstddef>

/// The label hides the function from the compiler's own knowledge of the C library.
#define KILN_C_FUNCTION(Result, name, ...)                                                         \
  Result name(__VA_ARGS__) __asm__(#name);                                                         \
  Result name(__VA_ARGS__)

namespace kiln::devicelib::strings {

using std::size_t;

KILN_C_FUNCTION(size_t, strnlen, const char* text, size_t most) {
  size_t length = 0;
  while (length < most && text[length] != 0) {
    ++length;
  }
  return length;
}

KILN_C_FUNCTION(char*, stpcpy, char* to, const char* from) {
  for (; (*to = *from) != 0; ++to, ++from) {
  }
  return to;
}

KILN_C_FUNCTION(char*, strcpy, char* to, const char* from) {
  strings::stpcpy(to, from);
  return to;
}

KILN_C_FUNCTION(char*, strncpy, char* to, const char* from, size_t size) {
  const size_t length = strings::strnlen(from, size);
  for (size_t i = 0; i < size; ++i) {
    to[i] = i < length ? from[i] : '\0';
  }
  return to;
}

KILN_C_FUNCTION(char*, strncat, char* to, const char* from, size_t most) {
  char* end = to + strings::strnlen(to, ~size_t{0});
  const size_t length = strings::strnlen(from, most);
  strings::strncpy(end, from, length);
  end[length] = 0;
  return to;
}

KILN_C_FUNCTION(char*, strcat, char* to, const char* from) {
  return strings::strncat(to, from, ~size_t{0});
}

KILN_C_FUNCTION(const char*, strchr, const char* text, int wanted) {
  while (*text != static_cast<char>(wanted) && *text != 0) {
    ++text;
  }
  return *text == static_cast<char>(wanted) ? text : nullptr;
}

KILN_C_FUNCTION(const char*, strrchr, const char* text, int wanted) {
  const char* last = nullptr;
  do {
    last = *text == static_cast<char>(wanted) ? text : last;
  } while (*text++ != 0);
  return last;
}

inline size_t span(const char* text, const char* set, bool is_inside) {
  size_t length = 0;
  while (text[length] != 0 && (strings::strchr(set, text[length]) != nullptr) == is_inside) {
    ++length;
  }
  return length;
}

KILN_C_FUNCTION(size_t, strspn, const char* text, const char* set) { return span(text, set, true); }
KILN_C_FUNCTION(size_t, strcspn, const char* text, const char* set) {
  return span(text, set, false);
}

KILN_C_FUNCTION(const char*, strpbrk, const char* text, const char* set) {
  text += span(text, set, false);
  return *text != 0 ? text : nullptr;
}

KILN_C_FUNCTION(const char*, strstr, const char* text, const char* wanted) {
  for (;; ++text) {
    size_t same = 0;
    while (wanted[same] != 0 && text[same] == wanted[same]) {
      ++same;
    }
    if (wanted[same] == 0) {
      return text;
    }
    if (text[same] == 0) {
      return nullptr;
    }
  }
}

inline bool is_between(int c, int low, int high) { return c >= low && c <= high; }

#define KILN_CHARACTER_FUNCTION(name, value)                                                       \
  KILN_C_FUNCTION(int, name, int c) { return value; }
KILN_CHARACTER_FUNCTION(isupper, is_between(c, 'A', 'Z'))
KILN_CHARACTER_FUNCTION(islower, is_between(c, 'a', 'z'))
KILN_CHARACTER_FUNCTION(isdigit, is_between(c, '0', '9'))
KILN_CHARACTER_FUNCTION(isalpha, isupper(c) || islower(c))
KILN_CHARACTER_FUNCTION(isalnum, isalpha(c) || isdigit(c))
KILN_CHARACTER_FUNCTION(isxdigit, isdigit(c) || is_between(c | 0x20, 'a', 'f'))
KILN_CHARACTER_FUNCTION(isblank, c == ' ' || c == '\t')
KILN_CHARACTER_FUNCTION(isspace, c == ' ' || is_between(c, '\t', '\r'))
KILN_CHARACTER_FUNCTION(iscntrl, is_between(c, 0, 0x1f) || c == 0x7f)
KILN_CHARACTER_FUNCTION(isprint, is_between(c, ' ', '~'))
KILN_CHARACTER_FUNCTION(isgraph, is_between(c, '!', '~'))
KILN_CHARACTER_FUNCTION(ispunct, isgraph(c) && !isalnum(c))
KILN_CHARACTER_FUNCTION(tolower, isupper(c) ? c + ('a' - 'A') : c)
KILN_CHARACTER_FUNCTION(toupper, islower(c) ? c - ('a' - 'A') : c)
#undef KILN_CHARACTER_FUNCTION

KILN_C_FUNCTION(long, atol, const char* text) {
  while (isspace(*text)) {
    ++text;
  }
  const bool is_negative = *text == '-';
  unsigned long value = 0;
  for (text += is_negative || *text == '+' ? 1 : 0; isdigit(*text); ++text) {
    value = value * 10 + static_cast<unsigned long>(*text - '0');
  }
  return static_cast<long>(is_negative ? -value : value);
}
KILN_C_FUNCTION(long long, atoll, const char* text) { return strings::atol(text); }
KILN_C_FUNCTION(int, atoi, const char* text) { return static_cast<int>(strings::atol(text)); }

template <typename T>
struct division {
  T quotient;
  T remainder;
};
KILN_C_FUNCTION(division<int>, div, int x, int y) { return {x / y, x % y}; }
KILN_C_FUNCTION(division<long>, ldiv, long x, long y) { return {x / y, x % y}; }
KILN_C_FUNCTION(division<long>, lldiv, long x, long y) { return {x / y, x % y}; }
KILN_C_FUNCTION(division<long>, imaxdiv, long x, long y) { return {x / y, x % y}; }
KILN_C_FUNCTION(long, imaxabs, long x) { return x < 0 ? -x : x; }

using comparison = int (*)(const void*, const void*);

KILN_C_FUNCTION(const void*, bsearch, const void* key, const void* first, size_t count, size_t size,
                comparison compare) {
  for (size_t low = 0; low < count;) {
    const size_t middle = low + (count - low) / 2;
    const void* element = static_cast<const char*>(first) + middle * size;
    const int order = compare(key, element);
    if (order == 0) {
      return element;
    }
    count = order < 0 ? middle : count;
    low = order < 0 ? low : middle + 1;
  }
  return nullptr;
}

} // namespace kiln::devicelib::strings

#undef KILN_C_FUNCTION
