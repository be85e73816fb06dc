// Follows an index back through sums, products and loops to values that have a shape.
#include "jit/targets/cpu/likely_steps.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;
using step = std::optional<std::int64_t>;

bool is_remainder(Value* value) {
  using namespace PatternMatch;
  return match(value,
               m_CombineOr(m_IRem(m_Value(), m_Value()),
                           m_Sub(m_Value(), m_c_Mul(m_IDiv(m_Value(), m_Value()), m_Value()))));
}

class step_finder {
public:
  explicit step_finder(const shape_analysis& shapes) : shapes_(shapes) {}

  bool has_coordinate = false;

  step of(Value* value) {
    const shape form = shapes_[value];
    if (form.is_strided) {
      has_coordinate |= form.is_guarded || (form.stride != 0 && is_remainder(value));
      return form.stride;
    }
    // Longer than the index arithmetic of a kernel with four dimensions.
    constexpr unsigned most_visits = 48;
    auto* operation = dyn_cast<Instruction>(value);
    if (operation == nullptr || ++visits_ > most_visits) {
      return std::nullopt;
    }
    if (auto* phi = dyn_cast<PHINode>(operation)) {
      const Loop* loop = shapes_.schedule().node_of(phi->getParent()).loop;
      const bool starts_loop = loop != nullptr && loop->getHeader() == phi->getParent();
      return of(starts_loop ? phi->getIncomingValueForBlock(loop->getLoopPreheader())
                            : phi->getIncomingValue(0));
    }
    if (isa<SExtInst, ZExtInst, TruncInst, FreezeInst>(operation)) {
      return of(operation->getOperand(0));
    }
    return isa<BinaryOperator>(operation) ? of_arithmetic(*operation) : std::nullopt;
  }

private:
  step of_arithmetic(Instruction& operation) {
    const step left = of(operation.getOperand(0));
    const step right = of(operation.getOperand(1));
    if (!left || !right) {
      return std::nullopt;
    }
    if (*left == 0 && *right == 0) {
      return 0;
    }
    switch (operation.getOpcode()) {
    case Instruction::Add:
      return *left + *right;
    case Instruction::Sub:
      return *left - *right;
    case Instruction::Mul:
      return (*left == 0 || *right == 0) && !isa<Constant>(operation.getOperand(1))
                 ? step(*left + *right)
                 : std::nullopt;
    default:
      return std::nullopt;
    }
  }

  const shape_analysis& shapes_;
  unsigned visits_ = 0;
};

} // namespace

std::optional<std::int64_t> likely_step(const shape_analysis& shapes, Value* index) {
  step_finder steps(shapes);
  const step found = steps.of(index);
  return steps.has_coordinate ? found : std::nullopt;
}

} // namespace kiln::jit::cpu
