// Codelets as the runtime holds them, and the .kcl format.
//
// A .kcl file is an envelope (format/envelope.hpp) around the name and signature of `declared`,
// then a record (format/record.hpp), as format/serial.hpp writes strings.
#pragma once

#include "base/format/record.hpp"
#include "program/growing_list.hpp"

#include <atomic>
#include <memory>
#include <span>

namespace kiln::program {

/// One unit of device code that can be linked into a launch. Immutable.
class codelet {
public:
  /// If `declared` is not empty, the codelet defines that function and no other, as the record's
  /// one export. Throws sycl::exception if the record cannot be read.
  codelet(std::string record_bytes, format::symbol declared = {});
  codelet(const codelet&) = delete;
  codelet& operator=(const codelet&) = delete;

  /// `name` is for the exception that refuses a damaged, foreign or too-new file.
  static std::shared_ptr<const codelet> from_kcl(std::string_view bytes, const std::string& name);
  std::string to_kcl() const;

  const std::string& bytes() const { return bytes_; }
  const format::record& record() const { return record_; }
  const format::symbol* alias() const { return declared_.name.empty() ? nullptr : &declared_; }
  /// The functions that it offers to a launch.
  std::span<const format::symbol> definitions() const {
    return alias() != nullptr ? std::span(alias(), 1) : std::span(record_.exports);
  }
  format::digest hash() const;

private:
  std::string bytes_;
  format::symbol declared_;
  format::record record_;
};

class text_kernel;

struct named_kernel {
  std::string name; ///< As it was asked for.
  std::shared_ptr<const text_kernel> kernel;
};

/// What a `kiln::codelet` or the result of `kiln::link` points to. Handles in the program count
/// themselves with `retain` and `release`; the runtime holds it through `share`.
class codelet_set {
public:
  using members = std::vector<std::shared_ptr<const codelet>>;

  /// With one handle counted. A codelet that is listed twice counts once.
  static const codelet_set* create(members codelets);

  void retain() const noexcept { handles_.fetch_add(1, std::memory_order_relaxed); }
  void release() const noexcept;
  /// The caller must hold a handle.
  std::shared_ptr<const codelet_set> share() const { return self_; }

  const members& codelets() const { return codelets_; }
  const format::digest& hash() const { return hash_; }

  /// Those that `codelet::kernel` has given out, so that asking again finds their compiled code.
  mutable growing_list<named_kernel> kernels;

private:
  members codelets_;
  format::digest hash_{};
  mutable std::atomic<std::size_t> handles_ = 1;
  mutable std::shared_ptr<const codelet_set> self_;
};

/// Keeps alive the codelets that `closure` names, which a byte copy of it does not. Null, and
/// free, if there are none.
std::shared_ptr<const codelet_set> retain_codelets(const format::record& kernel,
                                                   const void* closure);

} // namespace kiln::program
