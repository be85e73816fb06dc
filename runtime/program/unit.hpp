// A record of generic IR that the runtime owns: a kernel's, or a SYCL_EXTERNAL function's.
#pragma once

#include "program/kernel.hpp"

namespace kiln::program {

class codelet;
class unit;

/// Which object file and which binary a unit is in. Only equality matters.
struct unit_origin {
  const void* object = nullptr;
  const void* binary = nullptr;
};

/// The SYCL_EXTERNAL functions that a unit can call.
class function_scope {
public:
  /// The one in the caller's own object, else in its own binary, else the first. Null if none.
  virtual const unit* find(std::string_view name, const unit_origin& caller) const = 0;
  /// Changes whenever a name may have lost the function that `find` gave for it.
  virtual std::uint64_t version() const = 0;

protected:
  ~function_scope() = default;
};

/// It refers to nothing in the binary that it came from, which may be unloaded.
class unit {
public:
  /// `constant_ids` has the `specialization_id` objects that the record lists. Without them, each
  /// constant's default is zero. Throws errc::build if the record cannot be read.
  unit(std::string record_bytes, const function_scope& functions, unit_origin place = {},
       const void* const* constant_ids = nullptr);
  unit(const unit&) = delete;
  unit& operator=(const unit&) = delete;

  const std::string& bytes() const { return bytes_; }
  const format::record& record() const { return record_; }
  /// The specialization constants that it reads, with their default values.
  std::span<const constant_value> constants() const { return constants_; }

  const function_scope& scope;
  const unit_origin origin;
  /// For a kernel from text, the rest of that text. It comes before `scope`, and after the codelets
  /// that are linked.
  std::shared_ptr<const codelet> home;

private:
  std::string bytes_;
  format::record record_;
  std::vector<constant_value> constants_;
};

} // namespace kiln::program
