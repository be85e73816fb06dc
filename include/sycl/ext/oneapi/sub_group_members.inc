// The members that sycl::sub_group had while it was an extension of DPC++'s.

void barrier() const noexcept { __kiln_device_sub_group_barrier(); }

template <typename T>
T shuffle(T value, id<1> lane) const {
  return select_from_group(*this, value, lane);
}
template <typename T>
T shuffle_down(T value, std::uint32_t distance) const {
  return shift_group_left(*this, value, distance);
}
template <typename T>
T shuffle_up(T value, std::uint32_t distance) const {
  return shift_group_right(*this, value, distance);
}
template <typename T>
T shuffle_xor(T value, id<1> mask) const {
  return permute_group_by_xor(*this, value, static_cast<std::uint32_t>(mask[0]));
}

// Each work-item has one element of each row, and a row is as long as a full sub-group.
template <typename Pointer>
auto load(Pointer rows) const {
  return rows[get_local_linear_id()];
}
template <int Rows, typename Pointer>
auto load(Pointer rows) const {
  vec<std::decay_t<decltype(*rows)>, Rows> column;
  for (int row = 0; row < Rows; ++row)
    column[row] = load(rows + row * __kiln_device_sub_group_size());
  return column;
}
template <typename Pointer>
void store(Pointer rows, const std::decay_t<decltype(*rows)>& value) const {
  rows[get_local_linear_id()] = value;
}
template <int Rows, typename Pointer>
void store(Pointer rows, const vec<std::decay_t<decltype(*rows)>, Rows>& column) const {
  for (int row = 0; row < Rows; ++row)
    store(rows + row * __kiln_device_sub_group_size(), column[row]);
}
