// The one hook through which Kiln learns that the process is ending.
#pragma once

namespace kiln {

/// True from the start of `exit`, and so in the destructors of static objects.
bool is_exiting();

/// Has `finish` called when the process exits: before any static object is destroyed if the main
/// thread ends it, and again among the `atexit` handlers. Later hooks run first.
void before_exit(void (*finish)());

} // namespace kiln
