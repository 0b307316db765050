// Comes before every file. Takes from Verilator's runtime all that would print on our standard
// output or end our process; shim.cpp supplies the replacements.
#pragma once

#include <cstdio>

#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL
#define VL_USER_WARN

namespace flitforge {
int print(const char* format, ...);
}
#define VL_PRINTF flitforge::print

// $fdisplay can name standard output by number.
#undef stdout
#define stdout stderr
