#include "profile/unwind.h"

#include <dwarf.h>
#include <stdlib.h>

#if defined(__aarch64__)
enum { DWARF_FRAME_POINTER = 29, DWARF_LINK = 30, DWARF_STACK_POINTER = 31 };
/* A signed return address has its signature above these bits. */
static const uint64_t ADDRESS_BITS = (1ULL << 48) - 1;
#else
enum { DWARF_FRAME_POINTER = 6, DWARF_LINK = 16, DWARF_STACK_POINTER = 7 };
static const uint64_t ADDRESS_BITS = UINT64_MAX;
#endif

static uint8_t value_of_register(uint64_t number)
{
    return number == DWARF_FRAME_POINTER   ? FRAME_POINTER
           : number == DWARF_STACK_POINTER ? STACK_POINTER
           : number == DWARF_LINK          ? LINK
                                           : UNKNOWN_VALUE;
}

/* A register's operations give the place that it is stored in, unless they say otherwise. */
static struct frame_formula formula_of(const Dwarf_Op *operations, size_t count, bool is_stored)
{
    struct frame_formula formula = {.is_stored = is_stored};
    for (const Dwarf_Op *it = operations; it < operations + count; it++) {
        if (it->atom == DW_OP_call_frame_cfa) {
            formula.base = FRAME_ADDRESS;
        } else if (it->atom == DW_OP_bregx || it->atom == DW_OP_regx) {
            formula = (struct frame_formula){(int32_t)it->number2, value_of_register(it->number),
                                             is_stored && it->atom == DW_OP_bregx};
        } else if (it->atom >= DW_OP_breg0 && it->atom <= DW_OP_breg31) {
            formula.base = value_of_register(it->atom - DW_OP_breg0);
            formula.offset = (int32_t)it->number;
        } else if (it->atom == DW_OP_plus_uconst) {
            formula.offset = (int32_t)((uint64_t)formula.offset + it->number);
        } else if (it->atom == DW_OP_stack_value) {
            formula.is_stored = false;
        } else if (it->atom == DW_OP_deref && !is_stored && it + 1 == operations + count) {
            formula.is_stored = true;
        } else {
            return (struct frame_formula){0};
        }
    }
    return formula;
}

static struct unwind_rule rule_of(Dwarf_Frame *frame)
{
    struct unwind_rule rule = {.is_known = true, .frame_pointer.base = FRAME_POINTER};
    Dwarf_Op room[3], *operations;
    size_t count;
    int link = libdw.dwarf_frame_info(frame, NULL, NULL, &rule.is_signal);
    if (libdw.dwarf_frame_cfa(frame, &operations, &count) == 0)
        rule.frame_address = formula_of(operations, count, false);
    if (libdw.dwarf_frame_register(frame, DWARF_FRAME_POINTER, room, &operations, &count) == 0 &&
        count)
        rule.frame_pointer = formula_of(operations, count, true);
    if (link < 0 || libdw.dwarf_frame_register(frame, link, room, &operations, &count) != 0)
        return rule;
    /* No operations mean "unchanged" if they are NULL, and else "there is none". */
    rule.is_outermost = !count && operations;
    rule.return_address =
        count ? formula_of(operations, count, true) : (struct frame_formula){.base = LINK};
    return rule;
}

struct unwind_rule unwind_rule_at(struct binary *binary, uint64_t address)
{
    static const struct unwind_rule by_frame_pointer = {{16, FRAME_POINTER, false},
                                                        {0, FRAME_POINTER, true},
                                                        {8, FRAME_POINTER, true},
                                                        .is_known = true};
    Dwarf_Frame *frame = binary ? binary_frame(binary, address) : NULL;
    struct unwind_rule rule = frame ? rule_of(frame) : by_frame_pointer;
    free(frame);
    return rule;
}

struct stack_walk stack_walk_start(const uint64_t *registers, const void *copy, uint64_t size)
{
    struct stack_walk walk = {.copy = copy, .copy_size = size};
    walk.values[FRAME_POINTER] = *registers++;
#if defined(__aarch64__)
    walk.values[LINK] = *registers++;
#endif
    walk.values[STACK_POINTER] = walk.copy_start = *registers++;
    walk.pc = *registers;
    return walk;
}

/* 0 if it cannot be had. */
static uint64_t evaluate(const struct stack_walk *walk, struct frame_formula formula)
{
    uint64_t base = walk->values[formula.base], value = base + (uint64_t)formula.offset;
    if (!base || !formula.is_stored)
        return base ? value : 0;
    uint64_t within = value - walk->copy_start;
    if (within >= walk->copy_size || walk->copy_size - within < sizeof value)
        return 0;
    memcpy(&value, walk->copy + within, sizeof value);
    return value;
}

bool stack_walk_step(struct stack_walk *walk, const struct unwind_rule *rule)
{
    uint64_t *values = walk->values;
    values[FRAME_ADDRESS] = 0;
    values[FRAME_ADDRESS] = evaluate(walk, rule->frame_address);
    uint64_t pc = evaluate(walk, rule->return_address) & ADDRESS_BITS;
    if (!pc || values[FRAME_ADDRESS] < values[STACK_POINTER])
        return false;
    /* In an epilogue the rule may still point to where the register was before it was popped. */
    struct frame_formula saved = rule->frame_pointer;
    if (!saved.is_stored || saved.base != FRAME_ADDRESS ||
        values[FRAME_ADDRESS] + (uint64_t)saved.offset >= values[STACK_POINTER])
        values[FRAME_POINTER] = evaluate(walk, saved);
    values[STACK_POINTER] = values[FRAME_ADDRESS];
    values[LINK] = 0;
    walk->pc = pc;
    walk->is_at_return = !rule->is_signal;
    return true;
}
