// Vectorises each region, once for whole bundles and once for what they leave.
#include "jit/targets/cpu/region_code.hpp"

#include "jit/targets/cpu/loops.hpp"
#include "jit/targets/cpu/steady_tests.hpp"
#include "jit/targets/cpu/vector/vectorize.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

Function& copy_of(Function& body) {
  Function& copy = create_sibling(body, body.getReturnType(), body.getName());
  ValueToValueMapTy map;
  for (auto [from, to] : zip(body.args(), copy.args())) {
    map[&from] = &to;
  }
  SmallVector<BasicBlock*> blocks;
  for (BasicBlock& block : body) {
    map[&block] = blocks.emplace_back(CloneBasicBlock(&block, map, "", &copy));
  }
  remapInstructionsInBlocks(blocks, map);
  return copy;
}

Function& copy_with_faster_loops(Function& body, const bundle& lanes) {
  Function& copy = copy_of(body);
  add_unmasked_loops(copy, lanes);
  if (add_steady_loops(copy, lanes)) {
    return copy;
  }
  copy.eraseFromParent();
  return copy_of(body);
}

region_code compile(compilation& work, const item_space& space, Function& body,
                    const plan& chosen) {
  region_code code{.careful = {&body}, .band = chosen.band, .streams = chosen.streams};
  if (chosen.fast) {
    Function& copy = copy_with_faster_loops(body, *chosen.fast);
    const vector_function fast = vectorize(work, copy, *chosen.fast);
    copy.eraseFromParent();
    code.fast = {fast.function, *chosen.fast};
    code.has_nontemporal_stores = fast.has_nontemporal_stores;
    const auto divides = [](std::uint64_t size, unsigned part) {
      return part == 1 || (size != 0 && size % part == 0);
    };
    if (!fast.may_decline && divides(space.size[0], chosen.fast->width) &&
        divides(space.size[1], chosen.fast->rows)) {
      code.careful = std::exchange(code.fast, {});
      return code;
    }
  }
  if (chosen.careful) {
    code.careful = {vectorize(work, body, *chosen.careful).function, *chosen.careful};
  }
  return code;
}

} // namespace

std::vector<region_code> compile_regions(compilation& work, const item_space& space,
                                         const region_graph& graph, ArrayRef<plan> plans) {
  // An atomic in any region may publish what has been stored, before the fence at the end.
  const bool has_atomics = any_of(graph.regions, [](const region& each) {
    return any_of(instructions(each.body), std::mem_fn(&Instruction::isAtomic));
  });
  std::vector<region_code> code;
  for (const auto [index, each] : enumerate(graph.regions)) {
    plan chosen = plans[index];
    if (chosen.fast && has_atomics) {
      chosen.fast->may_bypass_caches = false;
    }
    code.push_back(compile(work, space, *each.body, chosen));
  }
  return code;
}

} // namespace kiln::jit::cpu
