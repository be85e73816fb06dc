// Turns a shuffle into moves between lanes, and a ballot into the bits of a mask.
#include "jit/targets/cpu/vector/sub_groups.hpp"

namespace kiln::jit::cpu {

using namespace llvm;

void emit_collective(lane_values& values, CallInst& call) {
  lane_builder& builder = values.builder();
  const shape_analysis& shapes = values.shapes();
  const collective kind = collective_of(call);
  if (kind == collective::sub_group_barrier) {
    return;
  }
  Value* value = call.getArgOperand(0);
  if (kind == collective::ballot) {
    Value* votes =
        builder.CreateLogicalAnd(builder.explicit_mask(builder.mask), values.vector(value));
    values.set_bases(&call, {builder.mask_bits(votes)});
    return;
  }
  if (shapes[value].is_uniform()) {
    Value* same = values.scalar(value);
    values.set_bases(&call, {same});
    return;
  }
  // Any lane may be asked for, including one that holds poison.
  Value* offered = builder.CreateFreeze(values.vector(value));
  Value* sources =
      builder.CreateAnd(values.operand(call.getArgOperand(1)), builder.lanes().width - 1);
  if (shapes[&call].is_uniform()) {
    values.set_bases(&call, {builder.CreateExtractElement(offered, sources)});
    return;
  }
  Value* result = PoisonValue::get(offered->getType());
  for (unsigned index = 0; index < builder.lanes().width; ++index) {
    Value* source = builder.CreateExtractElement(sources, index);
    result =
        builder.CreateInsertElement(result, builder.CreateExtractElement(offered, source), index);
  }
  values.set_vector(&call, result);
}

} // namespace kiln::jit::cpu
