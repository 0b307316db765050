// Writes a VCD trace to a file that the caller has opened.
#pragma once

#if VM_TRACE

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "Vtop.h"
#include "verilated_vcd_c.h"

namespace flitforge {

class Waves : VerilatedVcdFile {
public:
    Waves(Vtop& top, int descriptor) : descriptor_{descriptor} {
        const int all_levels = 1000;
        top.trace(&vcd_, all_levels);
        vcd_.open("waves");
    }

    // Flushes every time, so that no write is left for the destructor, which could not report it.
    void record(uint64_t time) {
        vcd_.dump(time);
        vcd_.flush();
        if (error_) throw std::runtime_error{"cannot write the waves: " + std::string{strerror(error_)}};
    }

private:
    bool open(const std::string&) override { return true; }
    void close() override {}

    // Never fails in Verilator's eyes, as it would give up from inside a destructor.
    ssize_t write(const char* bytes, ssize_t length) override {
        const ssize_t written = ::write(descriptor_, bytes, length);
        if (written >= 0) return written;
        if (errno == EINTR) return 0;
        error_ = errno;
        return length;
    }

    int descriptor_;
    int error_ = 0;
    VerilatedVcdC vcd_{this};
};

}  // namespace flitforge

#else

namespace flitforge {

struct Waves {
    Waves(Vtop&, int) {}
    void record(uint64_t) {}
};

}  // namespace flitforge

#endif
