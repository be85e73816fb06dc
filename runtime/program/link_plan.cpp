// Works out, from records alone, which units a launch links.
#include "program/link_plan.hpp"

#include "base/error.hpp"
#include "program/codelet.hpp"
#include "program/import_walk.hpp"
#include "program/layout_check.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace kiln::program {
namespace {

using format::symbol;

/// For example "ns::energy", whatever its parameters and its language linkage.
std::string base_name(const symbol& function) {
  const std::string name = demangle(function.name);
  return name.substr(0, name.find('('));
}

std::string describe(const symbol& function) {
  const std::size_t parameters = function.signature.find(" (");
  if (parameters == std::string::npos) {
    return concat("'", demangle(function.name), "'");
  }
  return concat("'", function.name.starts_with("_Z") ? "" : "extern \"C\" ",
                function.signature.substr(0, parameters + 1), base_name(function),
                function.signature.substr(parameters + 1), "'");
}

/// `source` is null for the program's own code.
std::string describe(const codelet* source) {
  return source != nullptr ? concat("the codelet '", source->record().name, "'") : "the program";
}

bool is_typed(const symbol& function) {
  return !function.signature.empty() && function.signature != format::unknown_signature;
}

/// A C function's name does not hold its types, so files often differ on what they point to as
/// const.
std::string comparable_signature(const symbol& function) {
  std::string text = function.signature;
  for (std::size_t at = 0; !function.name.starts_with("_Z") && at < text.size(); ++at) {
    const bool starts_word = at == 0 || std::string_view(" (*").find(text[at - 1]) != text.npos;
    if (starts_word && text.compare(at, 6, "const ") == 0) {
      text.erase(at, 6);
    }
  }
  return text;
}

class planner {
public:
  planner(const unit& kernel, const code_request& request, job& work)
      : kernel_(kernel), request_(request), work_(work) {}

  std::vector<const format::record*> plan() {
    collect_offers();
    import_walk walk = walk_imports(kernel_, request_.codelets);
    for (const binding& call : walk.bindings) {
      bind(call);
    }
    refuse_near_misses(walk);
    // The JIT takes the first definition, and the kernel's own text may have one that lost.
    std::ranges::stable_partition(walk.reached,
                                  [&](const reached_code& code) { return !is_home(code.source); });
    std::vector<const format::record*> functions;
    for (const reached_code& code : walk.reached) {
      add(code);
      if (code.unit != &kernel_ &&
          (code.unit != nullptr || !code.record->attributes.required_aspects.empty())) {
        functions.push_back(code.record);
      }
    }
    return functions;
  }

private:
  struct offered {
    const symbol* function;
    const codelet* source;
  };

  [[noreturn]] void refuse(const std::string& why) const {
    fail(errc::build, "kernel '", work_.kernel_name, "' cannot be built: ", why);
  }

  bool is_home(const codelet* source) const {
    return source != nullptr && source == kernel_.home.get();
  }

  void collect_offers() {
    if (request_.codelets == nullptr) {
      return;
    }
    for (const auto& source : request_.codelets->codelets()) {
      for (const symbol& function : source->definitions()) {
        const auto [place, is_new] = offers_.insert({function.name, {&function, source.get()}});
        if (!is_new) {
          refuse(concat(describe(function), " is defined twice, by the codelets '",
                        place->second.source->record().name, "' and '", source->record().name,
                        "'; link only one, or make the function static"));
        }
      }
    }
  }

  void add(const reached_code& code) {
    const format::record& record = *code.record;
    // A kernel's record says what it needs of its own text.
    if (const std::uint32_t lanes = record.attributes.required_sub_group_size;
        code.source != nullptr && !is_home(code.source) && lanes != 0 &&
        lanes != work_.target.sub_group_size) {
      fail(errc::kernel_not_supported, "kernel '", work_.kernel_name, "' links ",
           describe(code.source), ", which needs sub-groups of ", lanes,
           "; give the kernel [[sycl::reqd_sub_group_size(", lanes, ")]]");
    }
    if (record.features.prefers_warps && work_.target.is_cpu &&
        kernel_.record().attributes.required_sub_group_size == 0) {
      work_.target.sub_group_size = abi::warp_size;
    }
    linked_unit& input = work_.units.emplace_back();
    input.bitcode = record.bitcode;
    input.has_plain_reducers = record.features.has_plain_reducers;
    if (code.unit != nullptr) {
      for (const auto& [id, standard] : code.unit->constants()) {
        const auto given = std::ranges::find(request_.constants, id, &constant_value::id);
        input.constants.push_back(given != request_.constants.end() ? given->bytes : standard);
      }
    }
    if (const symbol* alias = code.source != nullptr ? code.source->alias() : nullptr) {
      work_.aliases.push_back({alias->name, record.exports.front().name});
    }
  }

  void bind(const binding& call) {
    imported_.insert(call.import->name);
    if (call.definition == nullptr) {
      return;
    }
    const std::string definer = describe(call.definer.source);
    if (is_typed(*call.import) && is_typed(*call.definition) &&
        comparable_signature(*call.import) != comparable_signature(*call.definition)) {
      mismatch(*call.import, *call.definition, definer);
    }
    if (const auto differs = compare_layouts(call.import->layouts, call.definition->layouts)) {
      refuse(concat("it calls ", describe(*call.import),
                    ", but the two sides disagree on the layout of '", differs->type, "': it has ",
                    differs->in_caller, " in ", describe(call.caller), ", and ",
                    differs->in_definition, " in ", definer, "; define it alike in both"));
    }
  }

  [[noreturn]] void mismatch(const symbol& declared, const symbol& defined,
                             const std::string& definer) const {
    refuse(concat("it calls ", describe(declared), ", but ", definer, " defines ",
                  describe(defined), "; the signatures and return types must be the same"));
  }

  /// A codelet's function that nothing calls, with the name of one that the kernel does call, has
  /// the wrong parameters. Passing over it could silently run the program's own definition.
  void refuse_near_misses(const import_walk& walk) const {
    for (const auto& [name, offer] : offers_) {
      for (const binding& call : walk.bindings) {
        if ((call.definer.source == nullptr ||
             (is_home(call.definer.source) && !is_home(offer.source))) &&
            !call.import->signature.empty() && !imported_.contains(name) &&
            base_name(*call.import) == base_name(*offer.function)) {
          mismatch(*call.import, *offer.function, describe(offer.source));
        }
      }
    }
  }

  const unit& kernel_;
  const code_request& request_;
  job& work_;
  std::map<std::string_view, offered> offers_;
  std::set<std::string_view> imported_;
};

} // namespace

std::vector<const format::record*> plan_link(const unit& kernel, const code_request& request,
                                             job& work) {
  return planner(kernel, request, work).plan();
}

} // namespace kiln::program
