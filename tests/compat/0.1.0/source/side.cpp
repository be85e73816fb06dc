// The list of one side's tests.
#include "side.hpp"

side* THIS_SIDE() {
  static side self;
  return &self;
}
