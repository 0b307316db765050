// Takes the coverage points from Verilator's runtime, which would index and print a million of them
// anew for each simulation.
#pragma once

#include "verilated_cov.h"

namespace flitforge {

using Key = const char*;

void add_point(uint32_t* counter, Key, const char* file, Key, int line, Key, int column, Key,
               const char* instance, Key, const char* page, Key, const char* name, ...);

// Newer Verilators name the scope first.
template <typename... Rest>
void add_point(const char*, uint32_t* counter, Rest... rest) {
    add_point(counter, rest...);
}

}  // namespace flitforge

#undef VL_COVER_INSERT
#define VL_COVER_INSERT(context, ...) flitforge::add_point(__VA_ARGS__)
