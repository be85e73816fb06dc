// Whether a caller and a definition lay out the types of their signature alike.
#include "program/layout_check.hpp"

#include "base/format/type_layout.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace kiln::program {
namespace {

using format::signature_layout;
using format::type_index;
using format::type_kind;
using format::type_layout;
using format::type_member;
using result = std::optional<layout_difference>;

/// Whether the indices are in range and no type holds itself, so that every walk ends.
bool is_sound(const signature_layout& signature) {
  const auto exists = [&](type_index index) { return index < signature.types.size(); };
  enum progress { unseen, open, closed };
  std::vector<progress> seen(signature.types.size(), unseen);
  const auto visit = [&](const auto& self, type_index index) -> bool {
    if (!exists(index) || seen[index] != unseen) {
      return exists(index) && seen[index] == closed;
    }
    seen[index] = open;
    const type_layout& type = signature.types[index];
    const bool holds = std::ranges::all_of(type.targets, exists) &&
                       std::ranges::all_of(type.members, [&](const type_member& member) {
                         return member.count != 0 && self(self, member.type);
                       });
    seen[index] = closed;
    return holds;
  };
  for (type_index index = 0; exists(index); ++index) {
    if (!visit(visit, index)) {
      return false;
    }
  }
  return std::ranges::all_of(signature.roots, exists);
}

bool is_scalar(const type_layout& type) {
  return type.kind != type_kind::structure && type.kind != type_kind::variants;
}

bool hides_targets(const type_layout& type) {
  return type.kind == type_kind::pointer || type.name.starts_with("sycl::");
}

std::string describe(const type_layout& type, const type_member& member) {
  const bool is_bits = member.bit_width != 0;
  return concat("'", type.name, member.name.empty() ? "" : " ", member.name,
                member.count > 1 ? concat("[", member.count, "]") : "",
                is_bits ? concat(" : ", member.bit_width) : "",
                is_bits ? concat("' at bit ", member.bit_offset)
                        : concat("' at byte ", member.bit_offset / 8));
}

/// Goes through members in the order of their offsets, opening structures only when asked.
class cursor {
public:
  cursor(const signature_layout& side, const std::vector<type_member>& members)
      : side_(side), pending_(members.rbegin(), members.rend()) {}

  bool is_done() const { return pending_.empty(); }
  const type_member& member() const { return pending_.back(); }
  const type_layout& type() const { return side_.types[member().type]; }
  std::string describe() const {
    return is_done() ? "nothing there" : program::describe(type(), member());
  }
  bool can_open() const { return !is_done() && type().kind == type_kind::structure; }

  void pass(std::uint64_t elements) {
    pending_.back().bit_offset += elements * type().size * 8;
    pending_.back().count -= elements;
    if (pending_.back().count == 0) {
      pending_.pop_back();
    }
  }

  /// Replaces the next element by its members.
  void open() {
    const type_member whole = member();
    const std::vector<type_member>& parts = type().members;
    pass(1);
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
      type_member& next = pending_.emplace_back(*part);
      next.name =
          concat(whole.name, whole.name.empty() || part->name.empty() ? "" : ".", part->name);
      next.bit_offset += whole.bit_offset;
    }
  }

private:
  const signature_layout& side_;
  std::vector<type_member> pending_; ///< The next is last.
};

class comparison {
public:
  comparison(const signature_layout& caller, const signature_layout& definition)
      : caller_(caller), definition_(definition) {}

  result compare_signatures() {
    for (std::size_t i = 0; i < std::min(caller_.roots.size(), definition_.roots.size()); ++i) {
      is_result_ = i == 0;
      if (result difference = compare(caller_.roots[i], definition_.roots[i])) {
        return difference;
      }
    }
    return std::nullopt;
  }

private:
  static layout_difference whole(const type_layout& mine, const type_layout& theirs) {
    const auto form = [](const type_layout& type) {
      constexpr const char* kinds[] = {"",
                                       "a bool",
                                       "a signed integer",
                                       "an unsigned integer",
                                       "a floating-point number",
                                       "a pointer",
                                       "a structure",
                                       "a union"};
      return concat("the layout of ", kinds[static_cast<std::size_t>(type.kind) % std::size(kinds)],
                    " of ", type.size, type.size == 1 ? " byte" : " bytes");
    };
    return {mine.name, form(mine), form(theirs)};
  }

  result compare(type_index my_index, type_index their_index) {
    // A pair that is met again is alike, or is being compared further up.
    if (!alike_.emplace(my_index, their_index, is_result_).second) {
      return std::nullopt;
    }
    result difference = compare_anew(my_index, their_index);
    if (difference) {
      alike_.erase({my_index, their_index, is_result_});
    }
    return difference;
  }

  result compare_anew(type_index my_index, type_index their_index) {
    const type_layout& mine = caller_.types[my_index];
    const type_layout& theirs = definition_.types[their_index];
    // Other classes show their elements in their members, where both sides have instantiated them.
    const bool has_targets =
        mine.targets.size() == theirs.targets.size() &&
        (mine.name == theirs.name || (hides_targets(mine) && hides_targets(theirs)));
    for (std::size_t i = 0; has_targets && i < mine.targets.size(); ++i) {
      if (result difference = compare_targets(mine.targets[i], theirs.targets[i])) {
        return difference;
      }
    }
    if (mine.kind == type_kind::opaque || theirs.kind == type_kind::opaque) {
      return std::nullopt;
    }
    if (mine.kind != theirs.kind ||
        (mine.kind == type_kind::floating && mine.name != theirs.name)) {
      return whole(mine, theirs);
    }
    result difference = compare_names(mine, theirs);
    if (!difference && mine.kind == type_kind::structure) {
      difference =
          compare_members(mine.name, {caller_, mine.members}, {definition_, theirs.members});
    } else if (!difference && mine.kind == type_kind::variants) {
      difference = compare_variants(mine, theirs);
    }
    return difference || mine.size == theirs.size ? difference : whole(mine, theirs);
  }

  /// Compares what two pointers point to.
  result compare_targets(type_index my_index, type_index their_index) {
    const type_layout& mine = caller_.types[my_index];
    const type_layout& theirs = definition_.types[their_index];
    if (is_byte(mine) || is_byte(theirs)) {
      return std::nullopt;
    }
    if (mine.size == 0 || theirs.size == 0 || mine.name == theirs.name ||
        is_scalar(mine) == is_scalar(theirs)) {
      result difference = compare(my_index, their_index);
      return difference ? difference : compare_alignments(mine, theirs);
    }
    // One side may see an array of numbers where the other groups them, as in double and double3.
    const auto run = [&](type_index index, const type_layout& type) {
      const std::uint64_t count =
          is_scalar(type) ? std::max(mine.size, theirs.size) / type.size : 1;
      return std::vector<type_member>{{.type = index, .count = count}};
    };
    return compare_members(mine.name, {caller_, run(my_index, mine)},
                           {definition_, run(their_index, theirs)});
  }

  static bool is_byte(const type_layout& type) {
    return type.name == "char" || type.name == "unsigned char" || type.name == "std::byte";
  }

  /// It does harm only if the side that is handed an address counts on more than the other gives.
  result compare_alignments(const type_layout& mine, const type_layout& theirs) const {
    const auto [given, assumed] = is_result_ ? std::pair(theirs.alignment, mine.alignment)
                                             : std::pair(mine.alignment, theirs.alignment);
    if (given == 0 || assumed <= given) {
      return std::nullopt;
    }
    return layout_difference{mine.name, concat("an alignment of ", mine.alignment),
                             concat("an alignment of ", theirs.alignment)};
  }

  /// Members of one type that have changed places show only by their names.
  result compare_names(const type_layout& mine, const type_layout& theirs) const {
    std::multimap<std::string_view, const type_member*> their_members;
    for (const type_member& member : theirs.members) {
      their_members.emplace(member.name, &member);
    }
    for (const type_member& member : mine.members) {
      const auto [first, last] = their_members.equal_range(member.name);
      if (!member.name.empty() && first != last &&
          std::none_of(first, last, [&](const auto& other) {
            return other.second->bit_offset == member.bit_offset;
          })) {
        return layout_difference{mine.name, describe(caller_.types[member.type], member),
                                 describe(definition_.types[first->second->type], *first->second)};
      }
    }
    return std::nullopt;
  }

  result compare_members(const std::string& owner, cursor mine, cursor theirs) {
    while (!mine.is_done() || !theirs.is_done()) {
      const bool are_level = !mine.is_done() && !theirs.is_done() &&
                             mine.member().bit_offset == theirs.member().bit_offset &&
                             mine.member().bit_width == theirs.member().bit_width;
      const bool is_one_type = are_level && mine.type().name == theirs.type().name;
      bool can_open = mine.can_open() || theirs.can_open();
      if (is_one_type || (are_level && mine.type().size == theirs.type().size)) {
        result difference = compare(mine.member().type, theirs.member().type);
        if (!difference) {
          const std::uint64_t both = std::min(mine.member().count, theirs.member().count);
          mine.pass(both);
          theirs.pass(both);
          continue;
        }
        if (is_one_type) {
          return difference;
        }
        can_open = mine.can_open() != theirs.can_open();
      }
      if (!can_open) {
        return layout_difference{owner, mine.describe(), theirs.describe()};
      }
      const bool is_mine_larger =
          mine.can_open() && (!theirs.can_open() || mine.type().size >= theirs.type().size);
      (is_mine_larger ? mine : theirs).open();
    }
    return std::nullopt;
  }

  /// Each member of the union that has fewer needs its like in the other: that of its name, if any.
  result compare_variants(const type_layout& mine, const type_layout& theirs) {
    const bool has_fewer = mine.members.size() <= theirs.members.size();
    const std::vector<type_member>& others = (has_fewer ? theirs : mine).members;
    for (const type_member& member : (has_fewer ? mine : theirs).members) {
      const bool has_namesake =
          !member.name.empty() &&
          std::ranges::find(others, member.name, &type_member::name) != others.end();
      result difference;
      for (const type_member& other : others) {
        if (!has_namesake || other.name == member.name) {
          difference = compare_members(mine.name, {caller_, {has_fewer ? member : other}},
                                       {definition_, {has_fewer ? other : member}});
          if (!difference) {
            break;
          }
        }
      }
      if (difference) {
        return difference;
      }
    }
    return std::nullopt;
  }

  const signature_layout& caller_;
  const signature_layout& definition_;
  bool is_result_ = false;
  std::set<std::tuple<type_index, type_index, bool>> alike_;
};

} // namespace

result compare_layouts(std::string_view caller, std::string_view definition) {
  signature_layout mine;
  signature_layout theirs;
  if (caller == definition || !format::deserialize(caller, mine) ||
      !format::deserialize(definition, theirs) || !is_sound(mine) || !is_sound(theirs)) {
    return std::nullopt;
  }
  return comparison(mine, theirs).compare_signatures();
}

} // namespace kiln::program
