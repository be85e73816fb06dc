// A kernel from text, which takes arguments where a lambda has captures.
#include "program/text_kernel.hpp"

#include "base/error.hpp"
#include "program/registry.hpp"
#include "program/source_cache.hpp"

#include <algorithm>
#include <cctype>

namespace kiln::program {
namespace {

constexpr std::size_t longest_name = 1 << 16;

[[noreturn]] void refuse_damaged(const codelet& code, const std::string& why) {
  fail(errc::invalid, "a kernel of the codelet '", code.record().name, "' cannot be used: ", why);
}

std::vector<format::record> kernels_of(const codelet& code) {
  std::vector<format::record> kernels;
  for (std::string_view bytes : code.record().kernels) {
    if (const std::string why = format::read_record(bytes, kernels.emplace_back()); !why.empty()) {
      refuse_damaged(code, why);
    }
  }
  return kernels;
}

/// Without a leading "::", and with a space only between two words.
std::string normal_name(std::string_view name) {
  const auto is_word = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  std::string text;
  bool has_gap = false;
  for (const char letter : name) {
    const bool is_space = std::isspace(static_cast<unsigned char>(letter)) != 0;
    if (!is_space) {
      text += has_gap && !text.empty() && is_word(text.back()) && is_word(letter) ? " " : "";
      text += letter;
    }
    has_gap = is_space;
  }
  return text.starts_with("::") ? text.substr(2) : text;
}

/// "a<int>::b<2>" gives "a::b".
std::string without_arguments(std::string_view name) {
  std::string text;
  int depth = 0;
  int parentheses = 0;
  for (const char letter : name) {
    parentheses += static_cast<int>(letter == '(') - (letter == ')');
    depth += static_cast<int>(letter == '<' && parentheses == 0);
    text += depth == 0 ? std::string(1, letter) : "";
    depth -= static_cast<int>(letter == '>' && parentheses == 0 && depth > 0);
  }
  return text;
}

std::shared_ptr<const codelet> instantiate(const codelet& code, const std::string& name) {
  source_job job;
  if (!format::deserialize(code.record().source, job)) {
    refuse_damaged(code, "its text is damaged");
  }
  job.kernel = name.find('<') == std::string::npos ? name + "<>" : name;
  return compile_source(std::move(job));
}

} // namespace

text_kernel::text_kernel(std::shared_ptr<const codelet> home, const format::record& stored)
    : home_(std::move(home)), record_(stored) {
  const auto fits = [&](const format::kernel_parameter& parameter) {
    return std::uint64_t{parameter.offset} + parameter.size <= record_.closure_size;
  };
  if (!format::deserialize(record_.parameters, parameters_) ||
      !std::ranges::all_of(parameters_, fits)) {
    refuse_damaged(*home_, "its parameters are damaged");
  }
  accepted_ = decltype(accepted_)(parameters_.size());
}

std::shared_ptr<const text_kernel> text_kernel::find(const std::shared_ptr<const codelet>& code,
                                                     std::string_view name) {
  const std::string wanted = normal_name(name.substr(0, longest_name));
  std::vector<format::record> kernels = kernels_of(*code);
  std::erase_if(kernels, [&](const auto& each) { return normal_name(each.name) != wanted; });
  if (kernels.size() > 1) {
    fail(errc::invalid, "the codelet '", code->record().name, "' has ", kernels.size(),
         " kernels called '", wanted, "'; give each overload a name of its own");
  }
  if (!kernels.empty()) {
    return std::make_shared<text_kernel>(code, kernels.front());
  }
  const auto is_its_template = [&](const std::string& pattern) {
    return without_arguments(pattern) == without_arguments(wanted);
  };
  if (wanted.find_first_of(";#") == std::string::npos &&
      std::ranges::any_of(code->record().kernel_templates, is_its_template)) {
    const std::shared_ptr<const codelet> instance = instantiate(*code, wanted);
    return std::make_shared<text_kernel>(instance, kernels_of(*instance).at(0));
  }
  std::string list;
  for (const std::string& each : kernel_names(*code)) {
    list += concat(list.empty() ? "it has '" : ", '", each, "'");
  }
  fail(errc::invalid, "the codelet '", code->record().name, "' has no kernel '", wanted, "'; ",
       list.empty() ? "it has none, which KILN_KERNEL marks, or __global__ in CUDA text" : list);
}

jit_kernel& text_kernel::form(int dimensions, std::string_view ways) const {
  const auto matches = [&](const known_form& each) {
    return each.dimensions == dimensions && each.ways == ways;
  };
  const auto make = [&] {
    format::record shaped = record_;
    shaped.dimensions = dimensions;
    shaped.captures.clear();
    std::string local_pointers(ways.size(), '\0');
    for (std::size_t index = 0; index < ways.size(); ++index) {
      const format::kernel_parameter& parameter = parameters_[index];
      const auto& own =
          passing{ways[index]} == passing::specialized ? parameter.specialized : parameter.plain;
      if (passing{ways[index]} == passing::local_pointer) {
        local_pointers[index] = 1;
        shaped.captures.push_back({format::capture_role::extent, parameter.offset, parameter.size});
      } else {
        shaped.captures.insert(shaped.captures.end(), own.begin(), own.end());
      }
    }
    if (shaped.constant_sizes.size() > 1 ||
        std::ranges::count(shaped.constant_sizes, ways.size()) !=
            std::ssize(shaped.constant_sizes)) {
      refuse_damaged(*home_, "its constants are damaged");
    }
    // No command group can name this id, so the value stays what the unit copies from it.
    const void* id = local_pointers.data();
    auto code = std::make_unique<unit>(format::write_record(shaped), loaded_functions(),
                                       unit_origin{}, &id);
    code->home = home_;
    return known_form{dimensions, std::string(ways), std::make_shared<jit_kernel>(std::move(code))};
  };
  return *forms_.find_or_add(matches, make).kernel;
}

bool text_kernel::copied_call::is(int other_dimensions,
                                  std::span<const abi::argument> given) const {
  return dimensions == other_dimensions &&
         std::ranges::equal(types, given, {}, {},
                            [](const abi::argument& each) { return known_type::of(each); });
}

jit_kernel* text_kernel::form_if_copied(int dimensions,
                                        std::span<const abi::argument> given) const {
  const copied_call* found =
      copied_calls_.find([&](const copied_call& each) { return each.is(dimensions, given); });
  return found != nullptr ? found->form : nullptr;
}

void text_kernel::note_as_copied(int dimensions, std::span<const abi::argument> given,
                                 jit_kernel& form) const {
  const auto make = [&] {
    copied_call call{dimensions, {}, &form};
    std::ranges::transform(given, std::back_inserter(call.types), known_type::of);
    return call;
  };
  copied_calls_.find_or_add([&](const copied_call& each) { return each.is(dimensions, given); },
                            make);
}

std::vector<std::string> kernel_names(const codelet& code) {
  std::vector<std::string> names;
  for (const format::record& kernel : kernels_of(code)) {
    names.push_back(kernel.name);
  }
  for (const std::string& pattern : code.record().kernel_templates) {
    names.push_back(pattern + "<...>");
  }
  return names;
}

} // namespace kiln::program
