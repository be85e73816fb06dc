// A codelet that has line tables, can fail, and calls a function that another one defines.
#include <cassert>

int helper(int x);

int slot(int x) {
  assert(x >= 0);
  return helper(x) + 1;
}
