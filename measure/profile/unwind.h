/*
 * From a frame to its caller's, in a copy of the top of a stack. The binary's .eh_frame tells how,
 * so no frame pointers are needed; code without it is followed by them. Three registers are enough
 * for what compilers emit, and let the rule for an address be worked out once and kept.
 */
#pragma once

#include "profile/binary.h"

/* For perf_event: the frame pointer, on arm64 the link register, the stack pointer and the PC. */
#if defined(__aarch64__)
#define UNWIND_REGISTERS (0xFULL << 29)
#else
#define UNWIND_REGISTERS (0x7ULL << 6)
#endif

/* FRAME_ADDRESS is DWARF's "canonical frame address", which is the caller's stack pointer. */
enum frame_value { UNKNOWN_VALUE, FRAME_POINTER, LINK, STACK_POINTER, FRAME_ADDRESS, FRAME_VALUES };

/* A value plus an offset; or what the stack holds there. */
struct frame_formula {
    int32_t offset;
    uint8_t base;
    bool is_stored;
};

struct unwind_rule {
    struct frame_formula frame_address, frame_pointer, return_address;
    bool is_known, is_outermost, is_signal;
};

struct unwind_rule unwind_rule_at(struct binary *binary, uint64_t address);

struct stack_walk {
    uint64_t pc, values[FRAME_VALUES];
    bool is_at_return; /* `pc` follows a call, and may lie in the next line or function */
    const unsigned char *copy;
    uint64_t copy_start, copy_size;
};

/* `registers` are a sample's UNWIND_REGISTERS. */
struct stack_walk stack_walk_start(const uint64_t *registers, const void *copy, uint64_t size);
/* Moves to the caller. False if that cannot be found. */
bool stack_walk_step(struct stack_walk *walk, const struct unwind_rule *rule);
