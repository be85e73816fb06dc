// Turns LLVM's scalar evolution of a value into an `index_expression`.
#include "jit/fusion/index_writer.hpp"

#include "jit/common/accesses.hpp"
#include "jit/fusion/visits.hpp"
#include "jit/kernel_ir.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::jit {
namespace {

using llvm::SCEV;
using operation = program::index_operation;

/// An expression may share its parts, and so be exponentially long when it is written out. A
/// three-dimensional index of ints, with a loop in it, takes about 50.
constexpr std::size_t most_terms = 256;

/// A test of both ends of three axes joins six comparisons.
constexpr unsigned most_joined_conditions = 8;

bool is_id(const program::index_term& term) {
  return llvm::is_contained({operation::global_id, operation::local_id, operation::group_id},
                            term.operation);
}

std::uint8_t bits_of(const llvm::Type* type) { return type->getIntegerBitWidth(); }

bool fits_a_word(const SCEV* value) {
  return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() <= 64;
}

} // namespace

index_writer::index_writer(compilation& work)
    : work_(work), visits_points_(!calls_to(work, point_function).empty()), found_(work.kernel()) {}

program::index_expression index_writer::value_of(llvm::Value* integer) {
  return expression_of(found_.evolution.getNoopOrZeroExtend(found_.evolution.getSCEV(integer),
                                                            llvm::Type::getInt64Ty(work_.context)));
}

program::index_expression index_writer::offset_of(llvm::Value* pointer, const llvm::Value* origin) {
  const SCEV* address = found_.evolution.getSCEV(pointer);
  const auto* base = llvm::dyn_cast<llvm::SCEVUnknown>(found_.evolution.getPointerBase(address));
  return base != nullptr && base->getValue() == origin
             ? expression_of(found_.evolution.removePointerBase(address))
             : program::index_expression();
}

std::vector<program::index_guard> index_writer::guards_of(const llvm::BasicBlock& block) {
  std::vector<program::index_guard> guards;
  // In a kernel that visits points, a test may have been of an earlier point.
  const llvm::DomTreeNode* node = visits_points_ ? nullptr : found_.dominators.getNode(&block);
  while (node != nullptr && (node = node->getIDom()) != nullptr) {
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(node->getBlock()->getTerminator());
    for (unsigned way = 0; branch != nullptr && branch->isConditional() && way < 2; ++way) {
      if (found_.dominators.dominates({node->getBlock(), branch->getSuccessor(way)}, &block)) {
        add_guards(branch->getCondition(), way == 0, guards);
      }
    }
  }
  return guards;
}

void index_writer::add_guards(llvm::Value* condition, bool holds,
                              std::vector<program::index_guard>& guards, unsigned depth) {
  using namespace llvm::PatternMatch;
  llvm::Value* left = nullptr;
  llvm::Value* right = nullptr;
  if (holds ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
            : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
    if (depth < most_joined_conditions) {
      add_guards(left, holds, guards, depth + 1);
      add_guards(right, holds, guards, depth + 1);
    }
    return;
  }
  llvm::ICmpInst::Predicate order{};
  if (!match(condition, m_ICmp(order, m_Value(left), m_Value(right))) ||
      !left->getType()->isIntegerTy() || !fits_a_word(found_.evolution.getSCEV(left))) {
    return;
  }
  order = holds ? order : llvm::ICmpInst::getInversePredicate(order);
  if (order == llvm::ICmpInst::ICMP_NE) {
    return;
  }
  if (llvm::ICmpInst::isGT(order) || llvm::ICmpInst::isGE(order)) {
    std::swap(left, right);
  }
  const auto exactly = [&](llvm::Value* side) {
    write_extended(found_.evolution.getSCEV(side), llvm::ICmpInst::isSigned(order));
    return std::exchange(terms_, {});
  };
  program::index_guard guard{exactly(left), exactly(right), llvm::ICmpInst::isTrueWhenEqual(order)};
  if (llvm::any_of(guard.smaller, is_id)) {
    guards.push_back(std::move(guard));
  }
}

program::index_expression index_writer::expression_of(const SCEV* value) {
  visit_ = nullptr;
  write(value);
  return std::exchange(terms_, {});
}

void index_writer::write(const SCEV* value) {
  if (terms_.size() < most_terms && llvm::all_of(value->operands(), fits_a_word) &&
      write_operation(value)) {
    return;
  }
  const llvm::ConstantRange range = found_.evolution.getSignedRange(value);
  terms_.push_back({operation::between, 64, range.getSignedMin().getSExtValue(),
                    range.getSignedMax().getSExtValue()});
}

void index_writer::write_extended(const SCEV* value, bool is_signed) {
  write(value);
  terms_.push_back(
      {is_signed ? operation::sign_extend : operation::zero_extend, bits_of(value->getType())});
}

bool index_writer::write_operation(const SCEV* value) {
  const auto combine = [&](operation combiner, std::optional<bool> is_signed = std::nullopt) {
    for (const auto [index, operand] : llvm::enumerate(value->operands())) {
      is_signed ? write_extended(operand, *is_signed) : write(operand);
      if (index != 0) {
        terms_.push_back({combiner});
      }
    }
    return true;
  };
  switch (const llvm::SCEVTypes kind = value->getSCEVType()) {
  case llvm::scTruncate: // Until it is extended, only a value's low bits count.
    write(value->operands()[0]);
    return true;
  case llvm::scZeroExtend:
  case llvm::scSignExtend:
    write_extended(value->operands()[0], kind == llvm::scSignExtend);
    return true;
  case llvm::scAddExpr:
    return combine(operation::add);
  case llvm::scMulExpr:
    return combine(operation::multiply);
  case llvm::scUDivExpr:
    return combine(operation::divide, false);
  case llvm::scSMinExpr:
  case llvm::scUMinExpr:
    return combine(operation::minimum, kind == llvm::scSMinExpr);
  case llvm::scSMaxExpr:
  case llvm::scUMaxExpr:
    return combine(operation::maximum, kind == llvm::scSMaxExpr);
  case llvm::scAddRecExpr:
    return write_recurrence(*llvm::cast<llvm::SCEVAddRecExpr>(value));
  case llvm::scUnknown:
    return write_leaf(llvm::cast<llvm::SCEVUnknown>(value)->getValue());
  default:
    return false;
  }
}

bool index_writer::write_recurrence(const llvm::SCEVAddRecExpr& value) {
  const SCEV* last_round = found_.evolution.getSymbolicMaxBackedgeTakenCount(value.getLoop());
  if (!value.isAffine() || llvm::isa<llvm::SCEVCouldNotCompute>(last_round) ||
      !fits_a_word(last_round)) {
    return false;
  }
  write(value.getStart());
  write(value.getOperand(1));
  write_extended(last_round, false);
  terms_.insert(terms_.end(), {{operation::up_to}, {operation::multiply}, {operation::add}});
  return true;
}

bool index_writer::write_leaf(const llvm::Value* value) {
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(value)) {
    const program::parameter& parameter = work_.artifact.parameters[argument->getArgNo()];
    const bool is_captured = parameter.source == program::parameter_source::closure;
    terms_.push_back({is_captured ? operation::closure : operation::launch_block,
                      bits_of(value->getType()), parameter.offset});
    return true;
  }
  const auto write_id = [&](operation id, std::uint64_t axis) {
    terms_.push_back({id, 64, static_cast<std::int64_t>(axis)});
    return true;
  };
  if (visits_points_) {
    // The ids of two visits are not those of one point.
    const auto* part = llvm::dyn_cast<llvm::ExtractValueInst>(value);
    const llvm::Value* visit = part != nullptr ? part->getAggregateOperand() : nullptr;
    if (visit == nullptr || !is_call_to(visit, point_function) ||
        (visit_ != nullptr && visit_ != visit)) {
      return false;
    }
    visit_ = visit;
    return write_id(operation::global_id, part->getIndices().front());
  }
  for (const auto& [name, id] : {std::pair{"__kiln_device_global_id", operation::global_id},
                                 {"__kiln_device_local_id", operation::local_id},
                                 {"__kiln_device_group_id", operation::group_id}}) {
    if (is_call_to(value, name)) {
      return write_id(id, constant_argument(*llvm::cast<llvm::CallInst>(value), 0));
    }
  }
  return false;
}

} // namespace kiln::jit
