// The C interface that library.rs loads. ports.rs writes ports.inc for each design.
#include <cstdarg>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <vector>

#include "Vtop.h"
#include "coverage.h"
#include "random.h"
#include "waves.h"

namespace flitforge {

// Set by each `drive` that changes its port.
thread_local bool has_moved;

template <typename Narrow>
void drive(Narrow& port, const uint32_t* words, int width) {
    const Narrow value = (width > 32 ? words[0] | QData{words[1]} << 32 : words[0]) & VL_MASK_Q(width);
    has_moved |= port != value;
    port = value;
}

template <size_t Words>
void drive(VlWide<Words>& port, const uint32_t* words, int width) {
    has_moved = has_moved || std::memcmp(port.data(), words, 4 * Words) != 0;
    std::memcpy(port.data(), words, 4 * Words);
    port[Words - 1] &= VL_MASK_I(width);
}

inline void sample(QData port, uint32_t* words, int width) {
    words[0] = static_cast<uint32_t>(port);
    if (width > 32) words[1] = port >> 32;
}

template <size_t Words>
void sample(VlWide<Words>& port, uint32_t* words, int) {
    std::memcpy(words, port.data(), 4 * Words);
}

#include "ports.inc"

struct Simulation {
    Random random;
    VerilatedContext context;
    std::optional<Vtop> top;
    std::optional<Waves> waves;
    bool is_paused = false;
    bool is_settled = false;  // With the clock low, and the inputs as they are.
    std::string printed;  // The end of what the design has printed in this cycle.
    std::optional<std::string> stopped;
    std::vector<uint32_t*> counters;  // Of coverage.
    std::optional<std::string> descriptions;  // A line for each counter, if they are wanted.

    explicit Simulation(uint64_t seed) : random{seed} {}

    void power_up(int waves_descriptor) {
        context.threads(1);
        // For any randomness that random.h does not take over. Seed 0 would mean the time of day.
        context.randReset(2);
        context.randSeed(random.word(31) | 1);
        context.traceEverOn(VM_TRACE);
        top.emplace(&context);
        if (waves_descriptor >= 0) waves.emplace(*top, waves_descriptor);
    }

    // The inputs change with the falling edge, so that a cycle needs only two evaluations.
    void settle(uint32_t* words, bool reset) {
        has_moved = !is_settled;
        drive_inputs(*top, words);
#if CLOCKED
        const uint32_t level = reset;
        drive(top->rst, &level, 1);
        top->clk = 0;
#endif
        if (has_moved) top->eval();
        is_settled = true;
        sample_outputs(*top, words);
    }

    void step(uint32_t* words, bool reset) {
        settle(words, reset);
        pass_time();
#if CLOCKED
        top->clk = 1;
        top->eval();
        pass_time();
#endif
        is_settled = false;
        // Random contents at power-up would count as toggles, and take branches by chance.
        if (context.time() <= 1 + CLOCKED)
            for (uint32_t* counter : counters) *counter = 0;
    }

    void pass_time() {
        if (waves && !is_paused) waves->record(context.time());
        context.timeInc(1);
    }
};

thread_local Simulation* current;

void enter(Simulation* simulation) {
    current = simulation;
    Verilated::threadContextp(&simulation->context);
}

// Once stopped, a simulation stays so: the exception left its evaluation half done.
template <typename Action>
const char* attempt(Simulation* simulation, Action action) {
    if (!simulation->stopped) try {
        enter(simulation);
        simulation->printed.clear();
        action();
        return nullptr;
    } catch (const std::exception& error) {
        simulation->stopped = error.what() + ("\n" + simulation->printed);
    }
    return simulation->stopped->c_str();
}

[[noreturn]] void stop(const char* file, int line, const char* why) {
    const std::string place = file && *file ? file + (":" + std::to_string(line) + ": ") : "";
    throw std::runtime_error{place + why};
}

Random& random() { return current->random; }

void add_point(uint32_t* counter, Key, const char* file, Key, int line, Key, int column, Key,
               const char*, Key, const char* page, Key, const char* name, ...) {
    current->counters.push_back(counter);
    if (!current->descriptions) return;
    *current->descriptions += std::string{page} + '\t' + name + '\t' + std::to_string(line) + '\t' +
                              std::to_string(column) + '\t' + file + '\n';
}

int print(const char* format, ...) {
    const size_t kept = 1024;
    char text[kept];
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    const int length = vfprintf(stderr, format, arguments);
    vsnprintf(text, kept, format, again);
    va_end(again);
    va_end(arguments);

    std::string& printed = current->printed += text;
    if (printed.size() > kept) printed.erase(0, printed.size() - kept);
    return length;
}

}  // namespace flitforge

using flitforge::Simulation;

void vl_finish(const char* file, int line, const char*) { flitforge::stop(file, line, "$finish"); }

void vl_stop(const char* file, int line, const char*) {
    flitforge::stop(file, line, "$stop, $error, $fatal or a failed assertion");
}

void vl_fatal(const char* file, int line, const char*, const char* why) {
    flitforge::stop(file, line, why);
}

// Verilator only warns when $readmem has no file, but the design would not be the one intended.
void vl_warn(const char* file, int line, const char*, const char* why) {
    flitforge::stop(file, line, why);
}

#pragma GCC visibility push(default)
extern "C" {

Simulation* flitforge_new(uint64_t seed) { return new Simulation{seed}; }

// This and the next two return null, or why the simulation stopped.
const char* flitforge_power_up(Simulation* simulation, int waves_descriptor) {
    return attempt(simulation, [=] { simulation->power_up(waves_descriptor); });
}

const char* flitforge_step(Simulation* simulation, uint32_t* words, bool reset) {
    return attempt(simulation, [=] { simulation->step(words, reset); });
}

const char* flitforge_settle(Simulation* simulation, uint32_t* words, bool reset) {
    return attempt(simulation, [=] { simulation->settle(words, reset); });
}

void flitforge_pause_waves(Simulation* simulation, bool is_paused) { simulation->is_paused = is_paused; }

uint32_t* const* flitforge_counters(Simulation* simulation, size_t* count) {
    *count = simulation->counters.size();
    return simulation->counters.data();
}

// In place of flitforge_power_up.
const char* flitforge_describe_counters(Simulation* simulation) {
    simulation->descriptions.emplace();
    flitforge_power_up(simulation, -1);
    return simulation->descriptions->c_str();
}

void flitforge_delete(Simulation* simulation) {
    enter(simulation);
    delete simulation;
}
}
#pragma GCC visibility pop
