// What each file of a model starts with. Parsing it takes longer than a small model's own code.
#include "prelude.h"

#include <cstdarg>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <vector>

#include "verilated.h"
