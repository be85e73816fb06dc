// A formula's text with everything that it may call, and what becomes of it for a list of inputs.
#pragma once

#include "codegen.hpp"
#include "table.hpp"

#include <map>
#include <memory>
#include <set>

namespace kiln::formulas {

/// What `formula_options` collects.
struct environment {
  /// Both throw `errc::invalid`.
  void add_table(const std::string& name, std::shared_ptr<const table> values);
  void set_box(const std::array<std::string, 9>& components);

  std::map<std::string, std::shared_ptr<const table>> tables;
  std::optional<std::array<std::string, 9>> box; ///< Names and numbers.
  std::set<std::string> squared;
  std::set<std::string> uniform;
};

class definition {
public:
  /// Throws `errc::build`.
  definition(std::string_view text, environment given);

  const std::vector<std::string>& names() const { return names_; }

  /// Adds the value and the derivatives to `nodes`, which must not outlive this definition. The
  /// plan has no name or type yet.
  function_plan plan(graph& nodes, const std::vector<std::string>& inputs,
                     const std::vector<std::string>& derivatives) const;

  /// The value, or its derivative if `by` holds one name.
  double evaluate(const std::map<std::string, double>& inputs,
                  const std::vector<std::string>& by) const;

private:
  std::string text_;
  environment environment_;
  std::vector<std::string> names_;
};

/// Throws `errc::invalid` unless `name` is an identifier, with or without namespaces.
void check_function_name(const std::string& name);

} // namespace kiln::formulas
