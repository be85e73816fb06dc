// sycl_ext_oneapi_kernel_properties: a kernel's attributes, given as a list of properties.
#pragma once

#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/runtime/device_copyable.hpp>
#include <sycl/runtime/handler.hpp>
#include <sycl/work/reduction_kernel.hpp>

#include <tuple>

/// On a function, `device_has` only asserts what Kiln finds out by itself.
#define SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(...)

namespace sycl {
namespace detail {

template <static_property Rank, ::kiln_abi::kernel_attribute Attribute, bool IsList>
struct kernel_key : static_key<Rank, IsList> {
  template <typename Key, typename... Values>
  static void kiln_declare(ext::oneapi::experimental::property_value<Key, Values...>) {
    ::kiln_abi::declare_attribute<static_cast<unsigned>(Attribute), Values::value...>();
  }
};

} // namespace detail

namespace ext::oneapi::experimental {

template <typename Property>
struct has_compile_time_kernel_effect : std::false_type {};
template <typename Property>
inline constexpr bool has_compile_time_kernel_effect_v =
    has_compile_time_kernel_effect<std::remove_const_t<Property>>::value;

/// `pack` is an ellipsis for a property that takes several values.
#define KILN_KERNEL_PROPERTY(name, attribute, Type, is_list, pack)                                 \
  struct name##_key : sycl::detail::kernel_key<sycl::detail::static_property::name,                \
                                               ::kiln_abi::kernel_attribute::attribute, is_list> { \
    template <Type pack Given>                                                                     \
    using value_t = property_value<name##_key, std::integral_constant<Type, Given> pack>;          \
  };                                                                                               \
  template <Type pack Given>                                                                       \
  inline constexpr name##_key::value_t<Given pack> name;                                           \
  template <typename... Values>                                                                    \
  struct has_compile_time_kernel_effect<property_value<name##_key, Values...>> : std::true_type {  \
  };
KILN_KERNEL_PROPERTY(work_group_size, reqd_work_group_size, std::size_t, true, ...)
KILN_KERNEL_PROPERTY(work_group_size_hint, work_group_size_hint, std::size_t, true, ...)
KILN_KERNEL_PROPERTY(sub_group_size, reqd_sub_group_size, std::uint32_t, false, )
KILN_KERNEL_PROPERTY(device_has, device_has, aspect, true, ...)
#undef KILN_KERNEL_PROPERTY

} // namespace ext::oneapi::experimental

namespace detail {

template <typename Property, typename... Others>
constexpr bool agrees_with(static_properties<Others...>*) {
  return ((std::is_same_v<Property, Others> ||
           !std::is_same_v<typename Property::key_t, typename Others::key_t>) &&
          ...);
}

template <typename Kernel, typename... Properties>
struct kernel_with_properties {
  static_assert((ext::oneapi::experimental::has_compile_time_kernel_effect_v<Properties> && ...),
                "this list has a property that is not a kernel's");

  Kernel kernel;

  static_properties<Properties...> get(ext::oneapi::experimental::properties_tag) const;

  template <typename... Args, typename Same = Kernel>
  auto operator()(Args&&... args) const
      -> decltype(std::declval<const Same&>()(static_cast<Args&&>(args)...)) {
    if constexpr (embeds_properties<Kernel>) {
      static_assert((detail::agrees_with<Properties>(embedded_properties<Kernel>{}) && ...),
                    "the launch and the function object give one property different values");
      detail::declare_embedded_properties<Kernel>();
    }
    return kernel(static_cast<Args&&>(args)...);
  }
};

/// `rest` is the reductions, which `I` counts, and then the kernel.
template <typename Name, typename Space, typename... Properties, typename... Rest, std::size_t... I>
void launch_with_properties(handler& cgh, const Space& space, static_properties<Properties...>,
                            const std::tuple<const Rest&...>& rest, std::index_sequence<I...>) {
  using function = __type_pack_element<sizeof...(I), Rest...>;
  if constexpr (std::is_same_v<function, kernel>) {
    static_assert(sizeof...(Properties) == 0, "a sycl::kernel is built, and takes no properties");
    cgh.parallel_for(space, std::get<I>(rest)..., std::get<sizeof...(I)>(rest));
  } else {
    detail::parallel_for<kernel_name<Name, function>>(
        cgh, space, std::get<I>(rest)...,
        kernel_with_properties<function, Properties...>{std::get<sizeof...(I)>(rest)});
  }
}

template <typename Name, typename Space, typename... Properties, typename Second, typename... Rest>
void parallel_for(handler& cgh, const Space& space, const static_properties<Properties...>& list,
                  const Second& second, const Rest&... rest) {
  detail::launch_with_properties<Name>(cgh, space, list, std::tie(second, rest...),
                                       std::index_sequence_for<Rest...>());
}

} // namespace detail

template <typename Kernel, typename... Properties>
struct is_device_copyable<detail::kernel_with_properties<Kernel, Properties...>>
    : is_device_copyable<Kernel> {};

} // namespace sycl
