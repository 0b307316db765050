/* Written by flitforge fabric plan. The stages are in plan.c, and are to be run in their order. */
#ifndef FLITFORGE_PLAN_H
#define FLITFORGE_PLAN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FLITFORGE_PLAN_FORMAT 1

enum flitforge_op {
    FLITFORGE_EXPECT, /* Stop unless the bits of `operand` read as `value`. */
    FLITFORGE_WAIT,   /* Read until they do. */
    FLITFORGE_WRITE,  /* Write `value` to `operand` registers in a row. */
    FLITFORGE_STORE   /* Write the entry `value` to the page-table memory of every switch. */
};

struct flitforge_step {
    uint8_t op;
    uint16_t chip; /* The switch's number. */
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
};

static inline int flitforge_run_step(const struct flitforge_step *step,
                                     const struct flitforge_bus *bus) {
    const uint32_t address = (uint32_t)step->address;
    uint32_t done = 0, value = 0;
    switch (step->op) {
    case FLITFORGE_STORE:
        return bus->store(bus->context, step->address, step->value);
    case FLITFORGE_WRITE:
        for (; done < step->operand; done++)
            if (bus->write(bus->context, step->chip, address + 4 * done, (uint32_t)step->value))
                return 1;
        return 0;
    default:
        while (!bus->read(bus->context, step->chip, address, &value)) {
            if ((value & step->operand) == step->value) return 0;
            if (step->op == FLITFORGE_EXPECT || done++ == bus->most_polls) break;
        }
        return 1;
    }
}

/* Returns NULL, or the step that failed. The stage can then be run again from its start. */
static inline const struct flitforge_step *flitforge_run(const struct flitforge_stage *stage,
                                                         const struct flitforge_bus *bus) {
    size_t index;
    for (index = 0; index < stage->count; index++)
        if (flitforge_run_step(&stage->steps[index], bus)) return &stage->steps[index];
    return NULL;
}

#ifdef __cplusplus
}
#endif

#endif
