// Works out, from records alone, which units a launch links.
#include "program/link_plan.hpp"

#include "base/error.hpp"
#include "program/codelet.hpp"
#include "program/registry.hpp"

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

class planner {
public:
  planner(const kernel_request& request, job& work) : request_(request), work_(work) {}

  std::vector<const format::record*> plan() {
    if (request_.codelets != nullptr) {
      for (const auto& member : request_.codelets->codelets()) {
        offer(*member);
      }
    }
    add(record_of(*request_.kernel), request_.kernel);
    for (std::size_t next = 0; next < linked_.size(); ++next) {
      const linked user = linked_[next];
      for (const symbol& import : user.record->imports) {
        resolve(import, user.unit != nullptr ? *user.unit : *request_.kernel);
      }
    }
    refuse_near_misses();
    std::vector<const format::record*> functions;
    for (const auto& [record, unit] : linked_) {
      if (unit != nullptr && unit != request_.kernel) {
        functions.push_back(record);
      }
    }
    return functions;
  }

private:
  struct offered {
    const symbol* function;
    const codelet* source;
  };

  struct linked {
    const format::record* record;
    const abi::unit* unit; ///< Null for a codelet.
  };

  [[noreturn]] void refuse(const std::string& why) const {
    fail(errc::build, "kernel '", work_.kernel_name, "' cannot be built: ", why);
  }

  void offer(const codelet& source) {
    const std::span<const symbol> functions = source.alias() != nullptr
                                                  ? std::span(source.alias(), 1)
                                                  : std::span(source.record().exports);
    for (const symbol& function : functions) {
      const auto [place, is_new] = offers_.try_emplace(function.name, offered{&function, &source});
      if (!is_new) {
        refuse(concat(describe(function), " is defined twice, by the codelets '",
                      place->second.source->record().name, "' and '", source.record().name,
                      "'; link only one, or make the function static"));
      }
    }
  }

  void add(const format::record& record, const abi::unit* unit) {
    if (std::ranges::find(linked_, &record, &linked::record) != linked_.end()) {
      return;
    }
    linked_.push_back({&record, unit});
    linked_unit& input = work_.units.emplace_back();
    input.bitcode = record.bitcode;
    for (std::size_t index = 0; index < record.constant_sizes.size(); ++index) {
      const void* id = unit->specialization_ids[index];
      const auto given = std::ranges::find(request_.constants, id, &constant_value::id);
      const void* value = given != request_.constants.end() ? given->bytes.data() : id;
      input.constants.emplace_back(static_cast<const char*>(value), record.constant_sizes[index]);
    }
  }

  void check(const symbol& declared, const symbol& defined, const std::string& definer) const {
    const auto is_known = [](const symbol& function) {
      return !function.signature.empty() && function.signature != format::unknown_signature;
    };
    if (is_known(declared) && is_known(defined) && declared.signature != defined.signature) {
      mismatch(declared, defined, definer);
    }
  }

  [[noreturn]] void mismatch(const symbol& declared, const symbol& defined,
                             const std::string& definer) const {
    refuse(concat("it calls ", describe(declared), ", but ", definer, " defines ",
                  describe(defined), "; the signatures and return types must be the same"));
  }

  void resolve(const symbol& import, const abi::unit& user) {
    const bool is_new = imported_.insert(import.name).second;
    if (const auto offer = offers_.find(import.name); offer != offers_.end()) {
      const codelet& source = *offer->second.source;
      check(import, *offer->second.function, concat("the codelet '", source.record().name, "'"));
      if (source.alias() != nullptr && is_new) {
        work_.aliases.push_back({import.name, source.record().exports.front().name});
      }
      add(source.record(), nullptr);
      return;
    }
    if (!import.signature.empty()) {
      not_from_codelets_.push_back(&import);
    }
    if (const abi::unit* definition = is_new ? find_export(import.name, *user.owner) : nullptr) {
      check(import, record_of(*definition).exports.front(), "the program");
      add(record_of(*definition), definition);
    }
  }

  /// A codelet's function that nothing calls, with the name of one that the kernel does call, has
  /// the wrong parameters. Passing over it could silently run the program's own definition.
  void refuse_near_misses() const {
    for (const auto& [name, offer] : offers_) {
      for (const symbol* import : not_from_codelets_) {
        if (!imported_.contains(name) && base_name(*import) == base_name(*offer.function)) {
          mismatch(*import, *offer.function,
                   concat("the codelet '", offer.source->record().name, "'"));
        }
      }
    }
  }

  const kernel_request& request_;
  job& work_;
  std::map<std::string_view, offered> offers_;
  std::vector<linked> linked_;
  std::set<std::string_view> imported_;
  std::vector<const symbol*> not_from_codelets_;
};

} // namespace

std::vector<const format::record*> plan_link(const kernel_request& request, job& work) {
  return planner(request, work).plan();
}

} // namespace kiln::program
