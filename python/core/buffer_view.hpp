// An object's memory, through Python's buffer protocol.
#pragma once

#include <nanobind/nanobind.h>

namespace kiln::python {

/// The object cannot be freed or resized while this lives. Its end needs the GIL.
class buffer_view : public Py_buffer {
public:
  buffer_view(nanobind::handle owner, int flags) : Py_buffer{} {
    if (PyObject_GetBuffer(owner.ptr(), this, flags) != 0) {
      nanobind::raise_python_error();
    }
  }
  buffer_view(const buffer_view&) = delete;
  buffer_view& operator=(const buffer_view&) = delete;
  ~buffer_view() { PyBuffer_Release(this); }

  std::size_t size() const { return len; }
};

} // namespace kiln::python
