// The counted pointer through which a program holds the library's objects, and the library a
// program's. Programs compile in the layout and the virtual functions of `counted`.
#pragma once

#include <sycl/detail/config.hpp>
#include <sycl/detail/race_detector.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sycl::detail {

/// `__kiln_on_device()`, in a macro so that the untaken side is never compiled. The library is
/// built without the plugin, and never runs on a device.
#ifdef KILN_BUILDING_LIBRARY
#define KILN_ON_DEVICE() false
#else
#define KILN_ON_DEVICE() __kiln_on_device()
#endif

/// An object that lives while a `ref` points to it.
class KILN_API counted {
public:
  counted() = default;
  counted(const counted&) = delete;
  counted& operator=(const counted&) = delete;

  void retain() noexcept { __atomic_fetch_add(&count_, 1, __ATOMIC_RELAXED); }
  void release() noexcept {
    KILN_NOTE_ORDER(release, &count_);
    if (__atomic_sub_fetch(&count_, 1, __ATOMIC_ACQ_REL) == 0) {
      KILN_NOTE_ORDER(acquire, &count_);
      destroy();
    }
  }
  bool is_unique() const noexcept { return __atomic_load_n(&count_, __ATOMIC_ACQUIRE) == 1; }

protected:
  virtual ~counted() = default;
  virtual void destroy() noexcept { delete this; }

private:
  std::uint32_t count_ = 0;
};

/// Keeps a `T` alive; `T` may be incomplete until it is dereferenced. In a kernel it is plain
/// bytes, so the classes that hold one cost nothing to copy there.
template <typename T>
class ref {
public:
  ref() = default;
  ref(std::nullptr_t) noexcept {}
  explicit ref(T* object) noexcept : object_(object) { retain(); }
  ref(const ref& other) noexcept : object_(other.object_) { retain(); }
  ref(ref&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
  template <typename Derived, typename = std::enable_if_t<std::is_same_v<T, counted>, Derived>>
  explicit ref(ref<Derived>&& other) noexcept : object_(other.object_) {
    other.object_ = nullptr;
  }
  ref& operator=(ref other) noexcept {
    counted* const old = object_;
    object_ = other.object_;
    other.object_ = old;
    return *this;
  }
  ~ref() {
    if (!KILN_ON_DEVICE()) {
      if (object_ != nullptr) {
        object_->release();
      }
    }
  }

  T* get() const noexcept { return static_cast<T*>(object_); }
  T& operator*() const noexcept { return *get(); }
  T* operator->() const noexcept { return get(); }
  const void* address() const noexcept { return object_; }
  explicit operator bool() const noexcept { return object_ != nullptr; }

  friend bool operator==(const ref& a, const ref& b) noexcept { return a.object_ == b.object_; }
  friend bool operator!=(const ref& a, const ref& b) noexcept { return a.object_ != b.object_; }

private:
  template <typename>
  friend class ref;

  void retain() const noexcept {
    if (!KILN_ON_DEVICE()) {
      if (object_ != nullptr) {
        object_->retain();
      }
    }
  }

  counted* object_ = nullptr;
};

} // namespace sycl::detail
