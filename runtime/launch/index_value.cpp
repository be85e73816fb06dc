// Evaluates an index expression over all of a launch's work-items at once.
//
// A value is held as an exact integer that is congruent to it, modulo 2 to the power of its width.
// Sums, products and truncations keep that, whether or not they wrap. Only an extension needs the
// value itself, and checks that it has not wrapped.
#include "launch/index_value.hpp"

#include <functional>

namespace kiln::runtime {
namespace {

using operation = program::index_operation;
using wide = __int128;

/// Beyond any allocation, and small enough that no step here can overflow.
constexpr wide largest = wide{1} << 56;

/// The global ids, then the local ids, then the group ids.
constexpr std::size_t id_count = 9;

struct interval {
  wide low = 0;
  wide high = 0;

  bool is_small() const { return -largest < low && high < largest; }
  interval operator+(const interval& other) const { return {low + other.low, high + other.high}; }
  interval operator*(const interval& other) const {
    const auto [least, most] =
        std::minmax({low * other.low, low * other.high, high * other.low, high * other.high});
    return {least, most};
  }
};

/// A multiple of each id, plus some value in `rest`.
struct linear_form {
  interval rest;
  std::array<wide, id_count> factors{};

  bool is_constant() const { return rest.low == rest.high && factors == decltype(factors){}; }
};

/// Nothing stands for any value at all.
using value = std::optional<linear_form>;

class evaluator {
public:
  evaluator(const prepared_launch& launch, const axes& extent) : launch_(launch) {
    auto next = std::ranges::copy(extent, counts_.begin()).out;
    next = std::ranges::copy(launch.layout.block.local_size, next).out;
    std::ranges::copy(launch.layout.block.group_count, next);
  }

  std::optional<index_value> evaluate(const program::index_expression& expression) {
    for (const program::index_term& term : expression) {
      const value result = apply(term);
      stack_.push_back(result && is_small(*result) ? result : std::nullopt);
    }
    return !stack_.empty() && stack_.back() ? in_global_ids(*stack_.back()) : std::nullopt;
  }

private:
  interval range_of_id(std::size_t id) const { return {0, wide{counts_[id]} - 1}; }

  interval bounds(const linear_form& form) const {
    interval total = form.rest;
    for (std::size_t id = 0; id < id_count; ++id) {
      total = total + interval{form.factors[id], form.factors[id]} * range_of_id(id);
    }
    return total;
  }

  bool is_small(const linear_form& form) const {
    const auto is_small_factor = [](wide factor) { return interval{factor, factor}.is_small(); };
    return form.rest.is_small() && std::ranges::all_of(form.factors, is_small_factor) &&
           bounds(form).is_small();
  }

  value pop() {
    const value top = stack_.back();
    stack_.pop_back();
    return top;
  }

  static value read(const void* source, const program::index_term& term) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(source) + term.first, term.bits / 8);
    const int spare_bits = 64 - term.bits;
    const wide number = static_cast<std::int64_t>(word << spare_bits) >> spare_bits;
    return linear_form{{number, number}};
  }

  value id_at(std::size_t id) const {
    linear_form form;
    form.factors[id] = counts_[id] > 1 ? 1 : 0;
    return form;
  }

  /// The congruent value among the 2^bits that start at `first`.
  value extend(value form, int bits, wide first) const {
    const linear_form any{{first, first + (wide{1} << bits) - 1}};
    if (!form) {
      return any;
    }
    const auto [low, high] = bounds(*form);
    const wide wraps = (low - first) >> bits;
    if (wraps != (high - first) >> bits) {
      return any;
    }
    const wide shift = -wraps * (wide{1} << bits);
    form->rest = form->rest + interval{shift, shift};
    return form;
  }

  value multiply(linear_form left, linear_form right) const {
    if (left.is_constant()) {
      std::swap(left, right);
    }
    if (!right.is_constant()) {
      return linear_form{bounds(left) * bounds(right)};
    }
    left.rest = left.rest * right.rest;
    for (wide& factor : left.factors) {
      factor *= right.rest.low;
    }
    return left;
  }

  value combine(operation combiner, linear_form left, const linear_form& right) const {
    const interval a = bounds(left);
    const interval b = bounds(right);
    switch (combiner) {
    case operation::add:
      left.rest = left.rest + right.rest;
      std::ranges::transform(left.factors, right.factors, left.factors.begin(), std::plus());
      return left;
    case operation::multiply:
      return multiply(left, right);
    case operation::divide:
      return b.low > 0 ? value(linear_form{{a.low / b.high, a.high / b.low}}) : std::nullopt;
    case operation::minimum:
      return a.high <= b.low   ? left
             : b.high <= a.low ? right
                               : linear_form{{std::min(a.low, b.low), std::min(a.high, b.high)}};
    default:
      return a.low >= b.high   ? left
             : b.low >= a.high ? right
                               : linear_form{{std::max(a.low, b.low), std::max(a.high, b.high)}};
    }
  }

  value apply(const program::index_term& term) {
    switch (term.operation) {
    case operation::between:
      return linear_form{{term.first, term.second}};
    case operation::closure:
      return read(launch_.closure.data(), term);
    case operation::launch_block:
      return read(&launch_.layout.block, term);
    case operation::global_id:
      return id_at(term.first);
    case operation::local_id:
      return id_at(3 + term.first);
    case operation::group_id:
      return id_at(6 + term.first);
    case operation::zero_extend:
      return extend(pop(), term.bits, 0);
    case operation::sign_extend:
      return extend(pop(), term.bits, -(wide{1} << (term.bits - 1)));
    case operation::up_to: {
      const value limit = pop();
      return limit ? value(linear_form{{0, bounds(*limit).high}}) : std::nullopt;
    }
    default:
      const value right = pop();
      const value left = pop();
      return left && right ? combine(term.operation, *left, *right) : std::nullopt;
    }
  }

  /// Where a local and a group id make up a global id, they count as that.
  std::optional<index_value> in_global_ids(linear_form form) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      wide& local = form.factors[3 + axis];
      wide& group = form.factors[6 + axis];
      if (counts_[3 + axis] == 1) {
        form.factors[axis] += std::exchange(group, 0);
      } else if (counts_[6 + axis] == 1 || group == local * counts_[3 + axis]) {
        form.factors[axis] += std::exchange(local, 0);
        group = 0;
      }
    }
    if (!is_small(form)) {
      return std::nullopt;
    }
    index_value result;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      result.strides[axis] = static_cast<std::int64_t>(std::exchange(form.factors[axis], 0));
    }
    const interval rest = bounds(form);
    result.low = static_cast<std::int64_t>(rest.low);
    result.high = static_cast<std::int64_t>(rest.high);
    return result;
  }

  const prepared_launch& launch_;
  std::array<std::uint64_t, id_count> counts_{};
  std::vector<value> stack_;
};

} // namespace

std::int64_t index_value::least(const axes& extent) const {
  return -index_value{{-strides[0], -strides[1], -strides[2]}, -high, -low}.most(extent);
}

std::int64_t index_value::most(const axes& extent) const {
  std::int64_t total = high;
  for (std::size_t axis = 0; axis < extent.size(); ++axis) {
    total += std::max<std::int64_t>(strides[axis], 0) * static_cast<std::int64_t>(extent[axis] - 1);
  }
  return total;
}

std::optional<index_value> evaluate(const program::index_expression& expression,
                                    const prepared_launch& launch, const axes& extent) {
  return evaluator(launch, extent).evaluate(expression);
}

} // namespace kiln::runtime
