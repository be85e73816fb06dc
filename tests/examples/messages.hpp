// Checks on the text of error messages.
#pragma once

#include <boost/test/unit_test.hpp>

#include <string>

/// The message of what `work` throws, or "no error".
template <typename Work>
std::string message_of(Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no error";
}

inline void check_contains(const std::string& text, const std::string& part) {
  BOOST_TEST((text.find(part) != std::string::npos), "'" << text << "' lacks '" << part << "'");
}
