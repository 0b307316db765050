/* Written by flitforge fabric plan. The stages are in plan.c, and are to be run in their order. */
#ifndef FLITFORGE_PLAN_H
#define FLITFORGE_PLAN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FLITFORGE_PLAN_FORMAT 2

enum flitforge_op {
    FLITFORGE_EXPECT, /* Stop unless the bits of `operand` read as `value`. */
    FLITFORGE_WAIT,   /* Read until they do. */
    FLITFORGE_WRITE,  /* Write `value` to `operand` registers in a row. */
    FLITFORGE_STORE,  /* Write the entry `value` to the page-table memory of every switch. */
    FLITFORGE_CLEAR,  /* Fill `value` bytes of a GPU's memory with zeros. */
    FLITFORGE_SKIP    /* If the bits of `operand` read as the low half of `value`, pass over as many
                         steps as its high half says. */
};

struct flitforge_step {
    uint8_t op;
    uint16_t chip; /* The switch's number, or the GPU's. */
    uint32_t operand;
    uint64_t address;
    uint64_t value;
};

struct flitforge_stage {
    const char *change;
    const struct flitforge_step *steps;
    size_t count;
};

extern const struct flitforge_stage flitforge_stages[];
extern const size_t flitforge_stage_count;

/* What the firmware provides. Accesses must be secure. Each function returns 0 on success. */
struct flitforge_bus {
    void *context;
    int (*read)(void *context, unsigned chip, uint32_t address, uint32_t *value);
    int (*write)(void *context, unsigned chip, uint32_t address, uint32_t value);
    int (*store)(void *context, uint64_t address, uint64_t entry);
    uint32_t most_polls; /* How often a wait may read again. */
    /* Fills physical memory with zeros, as far as the GPU has it, and returns once that is done. The
       GPU must also have dropped all that it had still to send for an earlier job. Without this
       function, no stage that starts a job will run. */
    int (*clear)(void *context, unsigned gpu, uint64_t address, uint64_t bytes);
};

/* Returns 0 on success. A skip needs flitforge_run. */
static inline int flitforge_run_step(const struct flitforge_step *step,
                                     const struct flitforge_bus *bus) {
    const uint32_t address = (uint32_t)step->address;
    uint32_t done = 0, value = 0;
    switch (step->op) {
    case FLITFORGE_STORE:
        return bus->store(bus->context, step->address, step->value);
    case FLITFORGE_CLEAR:
        return !bus->clear || bus->clear(bus->context, step->chip, step->address, step->value);
    case FLITFORGE_WRITE:
        for (; done < step->operand; done++)
            if (bus->write(bus->context, step->chip, address + 4 * done, (uint32_t)step->value))
                return 1;
        return 0;
    case FLITFORGE_EXPECT:
    case FLITFORGE_WAIT:
        while (!bus->read(bus->context, step->chip, address, &value)) {
            if ((value & step->operand) == step->value) return 0;
            if (step->op == FLITFORGE_EXPECT || done++ == bus->most_polls) break;
        }
        return 1;
    default:
        return 1;
    }
}

/* Returns NULL, or the step that failed. The stage can then be run again from its start. */
static inline const struct flitforge_step *flitforge_run(const struct flitforge_stage *stage,
                                                         const struct flitforge_bus *bus) {
    size_t index;
    for (index = 0; index < stage->count; index++)
        if (stage->steps[index].op == FLITFORGE_CLEAR && !bus->clear) return &stage->steps[index];
    for (index = 0; index < stage->count; index++) {
        const struct flitforge_step *step = &stage->steps[index];
        uint32_t value = 0;
        if (step->op != FLITFORGE_SKIP) {
            if (flitforge_run_step(step, bus)) return step;
        } else if (bus->read(bus->context, step->chip, (uint32_t)step->address, &value)) {
            return step;
        } else if ((value & step->operand) == (uint32_t)step->value) {
            index += (size_t)(step->value >> 32);
        }
    }
    return NULL;
}

#ifdef __cplusplus
}
#endif

#endif
