// Images, which work on the host and are refused on devices.
#include "runtime/fixture.hpp"

using sycl::image_format;

BOOST_FIXTURE_TEST_SUITE(images, with_queue)

BOOST_AUTO_TEST_CASE(a_host_task_writes_pixels_in_the_images_format_and_pitch) {
  std::vector<std::uint8_t> bytes(24, 7);
  {
    sycl::unsampled_image<2> picture(bytes.data(), image_format::b8g8r8a8_unorm, {2, 2}, 12);
    BOOST_TEST(picture.byte_size() == 24U);
    q.submit([&](sycl::handler& group) {
      const auto pixels =
          picture.get_access<sycl::float4, sycl::access_mode::write, sycl::image_target::host_task>(
              group);
      group.host_task([=] { pixels.write(sycl::int2(1, 1), {0.2F, -1, 2, 0.5F}); });
    });
    BOOST_TEST(picture.get_host_access<const sycl::float4>().read(sycl::int2(1, 1)).x() == 0.2F);
    CHECK_FAILS(feature_not_supported, q.submit([&](sycl::handler& group) {
      picture.get_access<sycl::float4, sycl::access_mode::read>(group);
    }));
  }
  BOOST_TEST(std::vector<int>(&bytes[15], &bytes[21]) == (std::vector{7, 255, 0, 51, 128, 7}));
}

BOOST_AUTO_TEST_CASE(a_sampler_addresses_and_filters) {
  using mode = sycl::addressing_mode;
  using filter = sycl::filtering_mode;
  const std::array<sycl::float4, 4> row{sycl::float4(10), sycl::float4(20), sycl::float4(30),
                                        sycl::float4(40)};
  for (const auto& [addressing, filtering, position, expected] :
       {std::tuple{mode::none, filter::nearest, 0.6F, 30.F},
        {mode::none, filter::linear, 0.5F, 25.F},
        {mode::clamp, filter::linear, 0.F, 5.F},
        {mode::clamp_to_edge, filter::nearest, 3.F, 40.F},
        {mode::repeat, filter::linear, 1.F, 25.F},
        {mode::repeat, filter::nearest, -0.1F, 40.F},
        {mode::mirrored_repeat, filter::nearest, 1.3F, 30.F}}) {
    sycl::sampled_image<1> picture(
        row.data(), image_format::r32g32b32a32_sfloat,
        {addressing, sycl::coordinate_normalization_mode::normalized, filtering}, 4);
    BOOST_TEST(picture.get_host_access<sycl::float4>().read(position).w() == expected);
  }
}

BOOST_AUTO_TEST_SUITE_END()
