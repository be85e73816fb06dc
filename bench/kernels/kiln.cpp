// The variants that use Kiln's extensions: explicit specialisation, and codelets.
#include "sycl_launch.hpp"

#include <custom_force/kernels.hpp>

namespace bench {
SYCL_EXTERNAL double linked_pair(double sigma2, double epsilon4, double r2, double& slope);

SYCL_EXTERNAL double lennard_jones_pair(double sigma2, double epsilon4, double r2, double& slope) {
  return lennard_jones{sigma2, epsilon4}(r2, slope);
}

namespace {

namespace ext = sycl::ext::kiln;

template <typename Workload>
void map_specialized(const Workload& w, typename Workload::result* out) {
  const ext::specialized<typename Workload::configuration> settings{w.settings};
  launch_items(w, out, [=] {
    Workload known = w;
    known.settings = settings.get();
    return known;
  });
}

/// custom_force's own kernel, with the codelet that it generates from the formula.
void map_formula(const pair_forces& w, pair_forces::result* out) {
  static const custom_force::potential formula = custom_force::make_potential(
      custom_force::potential_kind::pair, "4*epsilon*((sigma/r)^12-(sigma/r)^6)",
      {.parameters = {{"sigma", w.sigma}, {"epsilon", w.epsilon}}}, {});
  static const ext::codelet codelet = ext::codelet::from_source(formula.source);
  const custom_force::pair_kernel kernel{{custom_force::specialize(formula), nullptr, nullptr},
                                         w.grid,
                                         w.particles,
                                         w.cell_starts,
                                         0,
                                         out};
  queue().parallel_for(sycl::range<1>(w.count), ext::link(kernel, codelet));
}

/// The plain kernel's own code, reached through a codelet in place of an inline call.
void map_linked(const pair_forces& w, pair_forces::result* out) {
  static const ext::codelet codelet =
      ext::codelet::from_function<linked_pair, lennard_jones_pair>();
  const auto kernel = [=](sycl::id<1> i) {
    out[i] = custom_force::sum_pairs(
        static_cast<int>(i[0]), w.grid, w.particles, w.cell_starts, [&](double r2, double& slope) {
          return linked_pair(w.sigma * w.sigma, 4 * w.epsilon, r2, slope);
        });
  };
  queue().parallel_for(sycl::range<1>(w.count), ext::link(kernel, codelet));
}

const registration variants{implement<convolution, map_specialized>("explicit"),
                            implement<nonbonded, map_specialized>("explicit"),
                            implement<nearest_centre, map_specialized>("explicit"),
                            implement<pair_forces, map_formula>("formula"),
                            implement<pair_forces, map_linked>("linked")};

} // namespace
} // namespace bench
