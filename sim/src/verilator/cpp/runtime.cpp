// Verilator's runtime, which is the same for every design and so is compiled once.
#include "verilated.cpp"
#include "verilated_dpi.cpp"
#include "verilated_threads.cpp"
#include "verilated_vcd_c.cpp"
