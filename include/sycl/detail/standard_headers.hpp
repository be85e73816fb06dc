// The standard headers that programs written for DPC++ use without including them.
#pragma once

// The plugin leaves these headers out of a file whose own names clash with theirs.
#define KILN_DETAIL_STANDARD_HEADERS

#include <algorithm>
#include <atomic>
#include <bitset>
#include <cfenv>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <map>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>

// It is slow to parse, so only --dpcpp asks for it.
#ifdef KILN_FILESYSTEM_HEADER
#include <filesystem>
#endif

// Durations and clocks. Under C++20 the rest of <chrono> brings <format>, which takes nearly as
// long to parse as all of SYCL.
#if __has_include(<bits/chrono.h>)
#include <bits/chrono.h>
#else
#include <chrono>
#endif
