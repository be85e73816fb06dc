// The errors that stages return.
#include "jit/stage.hpp"
