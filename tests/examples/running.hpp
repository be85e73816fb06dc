// Runs an example as a user does, on files that a test writes.
#pragma once

#include "messages.hpp"
#include "reference.hpp"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <sys/wait.h>
#include <unistd.h>

class temporary_file {
public:
  explicit temporary_file(const std::string& text = "") {
    close(mkstemp(path.data()));
    std::ofstream(path) << text;
  }
  temporary_file(const temporary_file&) = delete;
  ~temporary_file() { std::remove(path.c_str()); }

  std::string text() const { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

  std::string path = P_tmpdir "/custom_force-XXXXXX";
};

struct outcome {
  int status;
  std::string out;
  std::string err;
};

inline outcome run_command(const std::string& command) {
  const temporary_file out, err;
  const int status = std::system((command + " >" + out.path + " 2>" + err.path).c_str());
  return {WEXITSTATUS(status), out.text(), err.text()};
}

/// `more(i)` gives the further columns of particle i.
inline std::string xyz(const std::vector<reference::point>& points, const std::string& comment,
                       std::vector<double> (*more)(std::size_t) = nullptr) {
  std::ostringstream text;
  text.precision(17);
  text << points.size() << '\n' << comment << '\n';
  for (std::size_t i = 0; const auto& [x, y, z] : points) {
    text << "Ar " << x << ' ' << y << ' ' << z;
    for (const double value : more != nullptr ? more(i++) : std::vector<double>{}) {
      text << ' ' << value;
    }
    text << '\n';
  }
  return text.str();
}

/// Every number in `text`.
inline std::vector<double> numbers_in(std::string text) {
  std::vector<double> numbers;
  for (char* at = text.data(); *at != '\0';) {
    if (*at == '-' || (*at >= '0' && *at <= '9')) {
      numbers.push_back(std::strtod(at, &at));
    }
    at += *at != '\0' ? 1 : 0;
  }
  return numbers;
}

inline void check_fails(const outcome& result, const std::string& message) {
  BOOST_TEST(result.status == 1, message);
  BOOST_TEST(result.out == "");
  check_contains(result.err, message);
}
