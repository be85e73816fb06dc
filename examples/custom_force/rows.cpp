// Splits lines into numbers, and tells titles and a header from them.
#include "rows.hpp"

#include "lines.hpp"
#include "text.hpp"

#include <algorithm>
#include <cctype>

namespace custom_force {
namespace {

using fields = std::vector<std::string_view>;

/// A line has one kind of separator, so that a decimal comma is refused and not taken for one.
fields split_row(std::string_view text) {
  const char separator = text.find(';') != text.npos ? ';' : ',';
  fields parts;
  if (text.find(separator) == text.npos) {
    parts = split(text);
  } else {
    for (std::size_t start = 0, end = 0; end != text.npos; start = end + 1) {
      end = text.find(separator, start);
      parts.push_back(trimmed(text.substr(start, end - start)));
    }
  }
  for (std::string_view& part : parts) {
    if (part.size() >= 2 && part.starts_with('"') && part.ends_with('"')) {
      part = trimmed(part.substr(1, part.size() - 2));
    }
  }
  while (!parts.empty() && parts.back().empty()) {
    parts.pop_back();
  }
  return parts;
}

/// Whether a digit comes before any letter. A mistyped number must not pass for a title.
bool starts_like_number(std::string_view text) {
  const auto first = std::ranges::find_if(text, [](unsigned char c) { return std::isalnum(c); });
  return first != text.end() && std::isdigit(*first) != 0;
}

/// What a spreadsheet writes for a failed cell, such as #N/A or #DIV/0!, is no comment.
bool starts_with_failed_cell(std::string_view text) {
  const std::string_view first = text.substr(0, text.find_first_of(",; \t"));
  return first == "#N/A" ||
         (first.starts_with('#') && (first.ends_with('!') || first.ends_with('?')) &&
          std::ranges::none_of(first, [](unsigned char c) { return std::islower(c); }));
}

/// A row whose first number is spoilt, as in "nan, 2.5", is no title.
void check_title(const text_file& file, const line& title, std::size_t columns) {
  const fields parts = split_row(title.text);
  if (!title.text.starts_with('#') && parts.size() == columns && to_number(parts.back())) {
    file.fail(title, in_quotes(title.text) + " is neither a row of numbers nor a header; if it is "
                                             "a title, put # before it");
  }
}

} // namespace

void number_rows::fail(std::size_t row, const std::string& problem) const {
  throw input_error(file_name + ", line " + std::to_string(line_numbers[row]) + ": " + problem);
}

number_rows parse_rows(std::string_view bytes, const std::string& file_name) {
  const text_file file(bytes, file_name);
  number_rows result{.file_name = file_name};
  std::vector<line> titles;
  for (const line& row : file.lines()) {
    const std::string_view content = row.text.substr(0, row.text.find('#'));
    if (starts_with_failed_cell(row.text)) {
      file.fail(row, not_a_number(split_row(row.text).front()));
    }
    if (result.rows.empty() && !starts_like_number(content)) {
      titles.push_back(row);
      continue;
    }
    const fields parts = split_row(content);
    if (parts.empty()) {
      continue;
    }
    std::vector<double>& values = result.rows.emplace_back();
    result.line_numbers.push_back(row.number);
    for (const std::string_view part : parts) {
      values.push_back(file.number(row, part));
    }
    if (values.size() != result.rows.front().size()) {
      file.fail(row, "expected " + std::to_string(result.rows.front().size()) +
                         " numbers, as in the first row, found " + in_quotes(content));
    }
  }
  if (result.rows.empty()) {
    throw input_error(file_name + ": there is no row of numbers");
  }
  for (const line& title : titles) {
    check_title(file, title, result.rows.front().size());
    const std::string_view text = title.text.substr(title.text.starts_with('#') ? 1 : 0);
    const fields names = split_row(text.substr(0, text.find('#')));
    if (names.size() == result.rows.front().size()) {
      result.header.assign(names.begin(), names.end());
    }
  }
  return result;
}

} // namespace custom_force
