// Makes a design draw its power-up contents, X values and $random from its own simulation's seed.
//
// Verilator's generators will not do: one is shared by the simulations on a thread and restarts
// whenever any thread sets a seed, and the other gives every word of a RAM the same value.
#pragma once

#include "verilated.h"

namespace flitforge {

// SplitMix64.
class Random {
public:
    explicit Random(uint64_t seed) : seed_{mix(seed)}, state_{seed_} {}

    // Restarts the stream for each variable, so that its value does not depend on which other
    // variables a build keeps, and a traced build replays an untraced one.
    Random& of(uint64_t scope, uint64_t salt) {
        const uint64_t variable = mix(scope) ^ salt;
        if (variable != variable_) state_ = mix(seed_ ^ variable);
        variable_ = variable;
        return *this;
    }

    QData quad(int bits) { return mix(state_ += 0x9e3779b97f4a7c15) & VL_MASK_Q(bits); }
    IData word(int bits) { return static_cast<IData>(quad(bits)); }

    template <typename Words>
    Words&& wide(int bits, Words&& words) {
        for (int i = 0; 32 * i < bits; ++i) words[i] = word(std::min(32, bits - 32 * i));
        return std::forward<Words>(words);
    }

private:
    static uint64_t mix(uint64_t x) {
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
        x = (x ^ x >> 27) * 0x94d049bb133111eb;
        return x ^ x >> 31;
    }

    uint64_t seed_;
    uint64_t state_;
    uint64_t variable_ = 0;
};

// The generator of the simulation that this thread is running.
Random& random();

}  // namespace flitforge

#define VL_RANDOM_I() flitforge::random().word(32)
#define VL_RANDOM_Q() flitforge::random().quad(64)
#define VL_RANDOM_W(bits, words) flitforge::random().wide(bits, words)

#define VL_RAND_RESET_I(bits) flitforge::random().word(bits)
#define VL_RAND_RESET_Q(bits) flitforge::random().quad(bits)
#define VL_RAND_RESET_W(bits, words) flitforge::random().wide(bits, words)
#define VL_RAND_RESET_ASSIGN_I VL_RAND_RESET_I
#define VL_RAND_RESET_ASSIGN_Q VL_RAND_RESET_Q
#define VL_RAND_RESET_ASSIGN_W VL_RAND_RESET_W

// Newer Verilators say which variable a value is for.
#define VL_SCOPED_RAND_RESET_I(bits, ...) flitforge::random().of(__VA_ARGS__).word(bits)
#define VL_SCOPED_RAND_RESET_Q(bits, ...) flitforge::random().of(__VA_ARGS__).quad(bits)
#define VL_SCOPED_RAND_RESET_W(bits, words, ...) flitforge::random().of(__VA_ARGS__).wide(bits, words)
#define VL_SCOPED_RAND_RESET_ASSIGN_I VL_SCOPED_RAND_RESET_I
#define VL_SCOPED_RAND_RESET_ASSIGN_Q VL_SCOPED_RAND_RESET_Q
#define VL_SCOPED_RAND_RESET_ASSIGN_W VL_SCOPED_RAND_RESET_W
