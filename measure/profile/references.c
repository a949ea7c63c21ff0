#include "profile/references.h"

#include <sys/param.h>

enum { NEAR_REACH = 1 << 14, FAR_REACH = 1 << 20, LOOK_BACK = 64 };

static uint32_t word_at(const unsigned char *code)
{
    uint32_t word;
    memcpy(&word, code, sizeof word);
    return word;
}

#if defined(__aarch64__)
enum { STEP = 4 };

static uint64_t sign_extended(uint64_t value, unsigned bits)
{
    uint64_t sign = 1ULL << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* BL, or an ADD of the low bits to a register that an ADRP has given the page. */
static bool refers_to(const unsigned char *code, size_t before, uint64_t address, uint64_t target)
{
    uint32_t word = word_at(code);
    if (word >> 26 == 0x25)
        return address + 4 * sign_extended(word, 26) == target;
    if (word >> 22 != 0x244 || (word >> 10 & 0xfff) != (target & 0xfff))
        return false;
    for (size_t back = STEP; back <= MIN(before, LOOK_BACK); back += STEP) {
        uint32_t earlier = word_at(code - back);
        uint64_t pages = sign_extended((earlier >> 5 & 0x7ffff) << 2 | (earlier >> 29 & 3), 21);
        if ((earlier & 0x9f000000) == 0x90000000 && (earlier & 31) == (word >> 5 & 31))
            return ((address - back) >> 12) + pages == target >> 12;
    }
    return false;
}
#else
enum { STEP = 1 };

/* The 32 bits of a CALL, of an LEA relative to the instruction, or of a MOV of a constant. */
static bool refers_to(const unsigned char *code, size_t before, uint64_t address, uint64_t target)
{
    uint32_t word = word_at(code);
    if (before < 2)
        return false;
    if (code[-1] == 0xe8 || (code[-2] == 0x8d && (code[-1] & 0xc7) == 0x05))
        return address + sizeof word + (uint64_t)(int32_t)word == target;
    return (code[-1] & 0xf8) == 0xb8 && word == target;
}
#endif

/* Gives the last reference among the code from `first` up to `end`, or 0. */
static uint64_t search_code(struct binary *binary, uint64_t first, uint64_t end, uint64_t function)
{
    size_t size = end - first;
    const unsigned char *code = size ? binary_bytes(binary, first, &size) : NULL;
    for (size_t left = size - size % STEP; code && left >= sizeof(uint32_t); left -= STEP) {
        size_t at = left - sizeof(uint32_t);
        if (refers_to(code + at, at, first + at, function))
            return first + at;
    }
    return 0;
}

/* libelf keeps all that it has read, so the search goes far only if it must. */
uint64_t find_reference(struct binary *binary, uint64_t function)
{
    uint64_t first = 0;
    for (size_t i = 0; i < binary->segment_count; i++)
        if (binary->segments[i].p_type == PT_LOAD && binary->segments[i].p_vaddr <= function)
            first = MAX(first, binary->segments[i].p_vaddr);
    uint64_t found = 0;
    for (uint64_t reach = NEAR_REACH; !found && reach <= FAR_REACH; reach *= 8) {
        found = search_code(binary, MAX(first, growth(reach, function)), function, function);
        found = found ? found : search_code(binary, function, function + reach, function);
    }
    return found;
}
