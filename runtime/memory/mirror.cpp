// Shared memory for a device whose own memory the host cannot reach.
#include "memory/mirror.hpp"

#include "base/error.hpp"
#include "base/float_environment.hpp"
#include "base/on_scope_exit.hpp"
#include "memory/page_faults.hpp"
#include "memory/reach.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <numeric>
#include <sys/mman.h>
#include <unistd.h>

namespace kiln::runtime {
namespace {

constexpr std::size_t least_block_bytes = std::size_t{64} << 10;
/// Each run of blocks with one protection is a mapping, and a process may have only so many.
constexpr std::size_t most_blocks = 1024;
/// For the same reason, a divided mirror comes to the host whole after this many pieces.
constexpr std::size_t most_pieces = 32;
constexpr std::size_t most_read_ahead_bytes = std::size_t{32} << 20;

struct all_sets {
  std::mutex mutex;
  std::vector<mirror_set*> sets;

  static all_sets& get() {
    static auto* const instance = new all_sets;
    return *instance;
  }
};

void check_system(bool succeeded, const char* action) {
  if (!succeeded) {
    fail(errc::memory_allocation, "cannot ", action, " shared memory: ", std::strerror(errno));
  }
}

} // namespace

/// The set's mutex guards every member.
class mirror_set::mirror final : public allocation {
public:
  mirror(mirror_set& set, std::unique_ptr<allocation> memory, std::size_t bytes, std::byte* alias,
         std::size_t file_offset, std::size_t slot_bytes)
      : allocation(memory->data), set_(set), memory_(std::move(memory)), bytes_(bytes),
        block_bytes_(
            std::min(slot_bytes, std::max(least_block_bytes, std::bit_ceil(bytes / most_blocks)))),
        alias_(alias), file_offset_(file_offset),
        blocks_((bytes + block_bytes_ - 1) / block_bytes_, block::written) {}

  ~mirror() override {
    const std::lock_guard lock(set_.mutex_);
    set_.mirrors_.erase(data);
    std::erase(set_.on_host_, this);
    set_.windows_.remove(data, data + bytes_);
    set_.is_empty_ = set_.mirrors_.empty();
    // The driver gets ordinary pages back. Nothing can be done here if a call fails.
    // NOLINTNEXTLINE(bugprone-unused-return-value)
    static_cast<void>(mmap(data, bytes_, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0));
    // A forked child shares the file with its parent.
    if (generation_ == fork_generation()) {
      static_cast<void>(fallocate(set_.file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                                  static_cast<off_t>(file_offset_), static_cast<off_t>(bytes_)));
    }
    munmap(alias_, bytes_);
  }

  bool is_on_host() const override { return false; }
  bool contains(const std::byte* address) const { return address < data + bytes_; }

  void hand_to_device() {
    hand_blocks_to_device(0, blocks_.size());
    is_new_ = is_listed_ = false;
    pieces_ = 0;
  }

  void hand_to_device(const std::byte* first, const std::byte* last) {
    const std::size_t begin = block_of(first);
    const std::size_t end = block_of(last) + 1;
    if (!is_listed_ || are_all(block::on_device, begin, end)) {
      return;
    }
    if (end - begin == blocks_.size()) {
      hand_to_device();
      std::erase(set_.on_host_, this);
    } else if (is_in_too_many_pieces(block::on_device, begin, end)) {
      hand_blocks_to_device(0, blocks_.size());
    } else {
      hand_blocks_to_device(begin, end);
    }
  }

  /// Null unless the host has the bytes, and a kernel can now write them there.
  std::byte* open_window(const std::byte* start, std::size_t bytes,
                         const std::shared_ptr<void>& pending) {
    const std::size_t index = block_of(start);
    if (blocks_[index] == block::on_device) {
      return nullptr;
    }
    std::byte* window =
        set_.windows_.open(start, bytes, set_.file_, file_offset_ + (start - data), pending);
    if (window != nullptr && blocks_[index] == block::read) {
      set_state(index, index + 1, block::written);
    }
    return window;
  }

  void renew(const std::byte* start, std::size_t bytes) {
    set_.windows_.forgive(start, start + bytes);
    const std::size_t first = block_of(start);
    const std::size_t last = block_of(start + bytes - 1) + 1;
    if (are_all(block::written, first, last)) {
      return;
    }
    if (is_in_too_many_pieces(block::written, first, last)) {
      take_whole(block::written);
    } else {
      set_state(first, last, block::written);
    }
  }

  /// A fault moves a block one step: a first makes it readable, and a second writable.
  void resolve(const std::byte* address) {
    const std::size_t first = block_of(address);
    const block state = blocks_[first];
    if (state == block::written) {
      protect(first, first + 1, PROT_READ | PROT_WRITE);
      return;
    }
    // A small block that was read and then written, as a total is, will be again.
    const block next_state =
        state == block::on_device && first != rewritten_ ? block::read : block::written;
    if (state == block::read && block_bytes_ < least_block_bytes) {
      rewritten_ = first;
    }
    if (is_in_too_many_pieces(next_state, first, first + 1)) {
      take_whole(next_state);
      return;
    }
    read_ahead& scan = state == block::on_device ? reads_ : writes_;
    const std::size_t most = std::max<std::size_t>(most_read_ahead_bytes / block_bytes_, 1);
    scan.blocks = first == scan.next && set_.loans_ == 0 ? std::min(2 * scan.blocks, most) : 1;
    const std::size_t last = scan.next =
        end_of_run(first, std::min(first + scan.blocks, blocks_.size()));

    if (state == block::on_device) {
      download(first, last);
    }
    set_state(first, last, next_state);
  }

private:
  enum class block : std::uint8_t { on_device, read, written };
  /// Faults that follow one another take twice as many blocks each time.
  struct read_ahead {
    std::size_t next = SIZE_MAX;
    std::size_t blocks = 1;
  };

  std::size_t offset_of(std::size_t index) const { return std::min(index * block_bytes_, bytes_); }

  std::size_t block_of(const std::byte* address) const { return (address - data) / block_bytes_; }

  bool are_all(block state, std::size_t first, std::size_t last) const {
    return blocks_[first] == state && end_of_run(first, last) == last;
  }

  /// Counts one more piece, unless the blocks will join a neighbour that is in that state.
  bool is_in_too_many_pieces(block state, std::size_t first, std::size_t last) {
    const bool joins = (first != 0 && blocks_[first - 1] == state) ||
                       (last != blocks_.size() && blocks_[last] == state);
    if (block_bytes_ >= least_block_bytes || joins || ++pieces_ <= most_pieces ||
        set_.loans_ != 0) {
      return false;
    }
    // One block that goes to and fro has been counted each time.
    pieces_ = std::inner_product(blocks_.begin() + 1, blocks_.end(), blocks_.begin(),
                                 std::size_t{0}, std::plus(), std::not_equal_to());
    if (pieces_ < most_pieces) {
      return false;
    }
    pieces_ = 0;
    return true;
  }

  template <typename Move>
  void for_runs_of(block state, std::size_t first, std::size_t limit, Move move) {
    while (first < limit) {
      const std::size_t last = end_of_run(first, limit);
      if (blocks_[first] == state) {
        move(first, last);
      }
      first = last;
    }
  }

  void hand_blocks_to_device(std::size_t first, std::size_t last) {
    if (set_.windows_.close(data + offset_of(first), data + offset_of(last))) {
      set_.device_.finish();
    }
    set_.keep_fault_handler();
    // First, so that no thread writes to a block after it has been sent.
    protect(first, last, PROT_NONE);
    for_runs_of(block::written, first, last,
                [&](std::size_t from, std::size_t to) { upload(offset_of(from), offset_of(to)); });
    std::fill(&blocks_[first], blocks_.data() + last, block::on_device);
  }

  /// Afterwards the host can do at least this with every block.
  void take_whole(block state) {
    set_.await_device();
    for_runs_of(block::on_device, 0, blocks_.size(), [&](std::size_t first, std::size_t last) {
      download(first, last);
      set_state(first, last, block::read);
    });
    if (state == block::written) {
      set_state(0, blocks_.size(), state);
    }
  }

  /// To one of the states in which the host has the blocks.
  void set_state(std::size_t first, std::size_t last, block state) {
    protect(first, last, state == block::read ? PROT_READ : PROT_READ | PROT_WRITE);
    std::fill(&blocks_[first], blocks_.data() + last, state);
    if (!std::exchange(is_listed_, true)) {
      set_.on_host_.push_back(this);
    }
  }

  void download(std::size_t first, std::size_t last) {
    const std::size_t begin = offset_of(first);
    set_.device_.download(alias_ + begin, data + begin, offset_of(last) - begin);
  }

  std::size_t end_of_run(std::size_t first, std::size_t limit) const {
    std::size_t last = first + 1;
    while (last < limit && blocks_[last] == blocks_[first]) {
      ++last;
    }
    return last;
  }

  void protect(std::size_t first, std::size_t last, int access) {
    check_system(mprotect(data + offset_of(first), offset_of(last) - offset_of(first), access) == 0,
                 "protect");
  }

  /// The next position of a kind, SEEK_DATA or SEEK_HOLE, or `fallback` if the system cannot say.
  std::size_t seek(std::size_t from, int kind, std::size_t fallback) const {
    const off_t found = lseek(set_.file_, static_cast<off_t>(file_offset_ + from), kind);
    if (found < 0) {
      return errno == ENXIO ? bytes_ : fallback;
    }
    return static_cast<std::size_t>(found) - file_offset_;
  }

  /// New memory is writable from the start, so that system calls can fill it. The pages that were
  /// never touched are holes in the file, and need not be sent.
  void upload(std::size_t begin, std::size_t end) {
    const bool skips_holes = is_new_ && end - begin > page_bytes();
    while ((begin = skips_holes ? seek(begin, SEEK_DATA, begin) : begin) < end) {
      const std::size_t hole = skips_holes ? seek(begin, SEEK_HOLE, end) : end;
      const std::size_t stop = std::min(std::max(hole, begin + least_block_bytes), end);
      set_.device_.upload(data + begin, alias_ + begin, stop - begin);
      begin = stop;
    }
  }

  mirror_set& set_;
  const std::unique_ptr<allocation> memory_;
  const std::size_t bytes_;
  const std::size_t block_bytes_;
  std::byte* const alias_; ///< The same pages, never protected.
  const std::size_t file_offset_;
  const std::uint32_t generation_ = fork_generation();
  std::vector<block> blocks_;
  read_ahead reads_;
  read_ahead writes_;
  std::size_t rewritten_ = SIZE_MAX;
  std::size_t pieces_ = 0; ///< About how many runs of blocks it has.
  bool is_new_ = true;
  bool is_listed_ = true;
};

mirror_set::mirror_set(link& device) : device_(device) {
  const std::lock_guard lock(all_sets::get().mutex);
  all_sets::get().sets.push_back(this);
}

mirror_set::~mirror_set() {
  const std::lock_guard lock(all_sets::get().mutex);
  std::erase(all_sets::get().sets, this);
  if (file_ >= 0) {
    close(file_);
  }
}

std::size_t mirror_set::page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

std::unique_ptr<allocation> mirror_set::add(std::unique_ptr<allocation> memory, std::size_t bytes,
                                            std::size_t slot_bytes) {
  bytes = (bytes + page_bytes() - 1) / page_bytes() * page_bytes();
  resolve_faults_in(memory->data, bytes, resolve);

  std::unique_lock lock(mutex_);
  if (file_ < 0) {
    file_ = memfd_create("kiln-shared", MFD_CLOEXEC);
  }
  const std::size_t offset = file_bytes_;
  if (file_ < 0 || ftruncate(file_, static_cast<off_t>(offset + bytes)) != 0) {
    return nullptr;
  }
  file_bytes_ += bytes;
  const auto map_at = [&](void* address) {
    return mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | (address ? MAP_FIXED : 0),
                file_, static_cast<off_t>(offset));
  };
  void* alias = map_at(nullptr);
  if (alias == MAP_FAILED) {
    return nullptr;
  }
  auto added = std::make_unique<mirror>(*this, std::move(memory), bytes,
                                        static_cast<std::byte*>(alias), offset, slot_bytes);
  if (map_at(added->data) == MAP_FAILED) {
    lock.unlock();
    return nullptr;
  }
  mirrors_.emplace(added->data, added.get());
  on_host_.push_back(added.get());
  is_empty_ = false;
  return added;
}

void mirror_set::keep_fault_handler() {
  if (!has_fault_handler_) {
    reclaim_fault_handler();
    has_fault_handler_ = true;
  }
}

void mirror_set::hand_all_to_device() {
  for (; !on_host_.empty(); on_host_.pop_back()) {
    on_host_.back()->hand_to_device();
  }
}

std::optional<prepared_launch> mirror_set::hand_results(const prepared_launch& launch,
                                                        bool& is_reached) {
  std::optional<prepared_launch> changed;
  // One that moves may take another with it, so only the second round is final.
  for (const bool is_final : {false, true}) {
    for (const auto [offset, bytes] : launch.results) {
      const std::byte* target = bytes != 0 ? launch.pointer_at(offset) : nullptr;
      if (mirror* home = find(target)) {
        is_reached = true;
        if (const std::byte* window = home->open_window(target, bytes, launch.results_pending);
            window == nullptr) {
          home->hand_to_device(target, target + bytes - 1);
        } else if (is_final) {
          (changed ? *changed : changed.emplace(launch)).set_pointer(offset, window);
        }
      }
    }
  }
  return changed;
}

void mirror_set::hand_over(const operation& next,
                           const std::function<void(const operation&)>& enqueue) {
  std::unique_lock lock(mutex_);
  has_fault_handler_ = false;
  bool is_reached = false;
  const auto hand_bytes = [&](const std::byte* first, const std::byte* last) {
    if (mirror* reached = find(first)) {
      is_reached = true;
      reached->hand_to_device(first, last);
    }
  };
  const auto* launch = std::get_if<prepared_launch>(&next);
  const bool is_transfer =
      std::holds_alternative<copy_operation>(next) || std::holds_alternative<fill_operation>(next);
  std::optional<prepared_launch> changed;
  // With nothing on the host, finding out what a kernel reaches would be time lost.
  if ((on_host_.empty() && !is_transfer) || !for_each_reach(next, hand_bytes)) {
    hand_all_to_device();
    is_reached = true;
  } else if (launch != nullptr) {
    changed = hand_results(*launch, is_reached);
  }
  if (!is_reached) {
    lock.unlock();
    enqueue(next);
    return;
  }
  is_device_busy_ = true;
  changed ? enqueue(*std::move(changed)) : enqueue(next);
  // The system call now overlaps the kernel.
  if (!is_transfer) {
    keep_fault_handler();
  }
}

std::shared_ptr<void> mirror_set::lend_to_device() {
  std::shared_ptr<void> loan(nullptr, [this](void*) {
    const std::lock_guard lock(mutex_);
    --loans_;
    is_device_busy_ = true;
  });
  const std::lock_guard lock(mutex_);
  ++loans_;
  if (!is_empty_) {
    has_fault_handler_ = false;
    keep_fault_handler();
    hand_all_to_device();
    is_device_busy_ = true;
  }
  return loan;
}

void mirror_set::renew(std::byte* start, std::size_t bytes) {
  const default_float_environment modes;
  const std::lock_guard lock(mutex_);
  find(start)->renew(start, bytes);
}

mirror_set::mirror* mirror_set::find(const std::byte* address) const {
  const auto after = mirrors_.upper_bound(address);
  return after != mirrors_.begin() && std::prev(after)->second->contains(address)
             ? std::prev(after)->second
             : nullptr;
}

void mirror_set::await_device() {
  if (std::exchange(is_device_busy_, false)) {
    device_.finish();
  }
}

bool mirror_set::resolve(std::byte* address) {
  const std::lock_guard sets_lock(all_sets::get().mutex);
  for (mirror_set* set : all_sets::get().sets) {
    const std::lock_guard lock(set->mutex_);
    mirror* touched = set->find(address);
    if (touched == nullptr) {
      continue;
    }
    try {
      const default_float_environment modes;
      set->await_device();
      touched->resolve(address);
      return true;
    } catch (...) {
      print_error("cannot bring shared memory to the host", std::current_exception());
    }
  }
  return false;
}

} // namespace kiln::runtime
