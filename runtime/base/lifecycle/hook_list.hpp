// A list that only grows, and that can be used during start-up, exit and fork.
#pragma once

#include <atomic>
#include <utility>

namespace kiln {

/// It has no lock, so a hook may be added while any lock is held. Never freed.
template <typename Hook>
class hook_list {
public:
  struct node {
    Hook hook;
    const node* older;
  };

  void add(Hook hook) {
    auto* added = new node{std::move(hook), newest_};
    while (!newest_.compare_exchange_weak(added->older, added)) {
    }
  }
  const node* newest() const { return newest_; }

private:
  std::atomic<const node*> newest_ = nullptr;
};

} // namespace kiln
