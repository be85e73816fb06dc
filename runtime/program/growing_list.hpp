// A list that threads read and add to without a lock, so that it also works after a fork.
#pragma once

#include <atomic>
#include <utility>

namespace kiln::program {

template <typename T>
class growing_list {
public:
  growing_list() = default;
  growing_list(const growing_list&) = delete;
  growing_list& operator=(const growing_list&) = delete;
  ~growing_list() {
    for (const node* each = first_; each != nullptr;) {
      delete std::exchange(each, each->next);
    }
  }

  /// Null if there is none.
  const T* find(const auto& matches) const {
    return find(first_.load(std::memory_order_acquire), matches);
  }

  /// The element that `matches`, which `make` returns if there is none. It lives as the list does.
  /// Two threads may both make one, and then both get the same.
  const T& find_or_add(const auto& matches, const auto& make) {
    const node* seen = first_.load(std::memory_order_acquire);
    if (const T* found = find(seen, matches)) {
      return *found;
    }
    auto* added = new node{make(), seen};
    while (!first_.compare_exchange_weak(added->next, added, std::memory_order_acq_rel)) {
      if (const T* found = find(added->next, matches)) {
        delete added;
        return *found;
      }
    }
    return added->value;
  }

private:
  struct node {
    T value;
    const node* next;
  };

  static const T* find(const node* each, const auto& matches) {
    while (each != nullptr && !matches(each->value)) {
      each = each->next;
    }
    return each != nullptr ? &each->value : nullptr;
  }

  std::atomic<const node*> first_ = nullptr;
};

} // namespace kiln::program
