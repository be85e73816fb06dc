// The C function through which custom_force.py reaches the kernels.
#include <custom_force/calculation.hpp>
#include <custom_force/text.hpp>

namespace custom_force {

/// Mirrors _Request in custom_force.py.
struct request {
  const char* text;
  bool is_pair;
  bool is_source; ///< `text` is C++, not a formula.
  std::size_t parameter_count;
  const char* const* parameter_names;
  const double* parameter_values;
  std::size_t column_count;
  const char* const* column_names;
  const double* column_values; ///< One for each particle, a column at a time.
  std::size_t particle_count;
  const vector3* positions;
  periodic_box box;
  double cutoff;
};

enum class status : int { ok, bad_input, failed };

namespace {

potential potential_of(const request& given, const configuration& system) {
  const potential_kind kind = given.is_pair ? potential_kind::pair : potential_kind::external;
  std::vector<parameter> parameters(given.parameter_count);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameters[i] = {given.parameter_names[i], given.parameter_values[i]};
  }
  return given.is_source ? wrap_source(kind, given.text, parameters)
                         : make_potential(kind, given.text, {parameters}, system);
}

/// Returns the device's name.
std::string compute(const request& given, double& energy, vector3* forces) {
  configuration system{{given.positions, given.positions + given.particle_count}, given.box};
  for (std::size_t i = 0; i < given.column_count; ++i) {
    const double* values = given.column_values + i * given.particle_count;
    system.columns.push_back({given.column_names[i], {values, values + given.particle_count}});
  }
  const problem task(potential_of(given, system), system, given.cutoff);
  calculation job(task);
  job.run();
  const std::vector<particle_result> results = job.results();
  energy = total_energy(results);
  for (const particle_result& result : results) {
    *forces++ = {result.x, result.y, result.z};
  }
  return job.device_name();
}

} // namespace

/// Sets `message` to the device's name or to the error, valid until this thread's next call.
extern "C" [[gnu::visibility("default")]] status
custom_force_compute(const request* given, double* energy, vector3* forces, const char** message) {
  thread_local std::string text;
  status outcome = status::ok;
  try {
    text = compute(*given, *energy, forces);
  } catch (const std::exception& error) {
    text = error.what();
    outcome = dynamic_cast<const input_error*>(&error) ? status::bad_input : status::failed;
  }
  *message = text.c_str();
  return outcome;
}

} // namespace custom_force
