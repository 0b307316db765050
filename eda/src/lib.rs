//! Finds and runs Verilator, Yosys and Icarus Verilog.
