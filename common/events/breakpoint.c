#include "events/breakpoint.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <string.h>

#include "support/error.h"
#include "support/text.h"

int encode_breakpoint(const struct encoder *encoder, const char *text, struct encoding *encoding)
{
    char *kinds = arena_strdup(encoder->arena, text);
    if (!kinds)
        return error_no_memory();
    char *length_text = strsep(&kinds, ":");
    const char *address_text = strsep(&length_text, "/"), *letters = kinds ? kinds : "rw";
    uint64_t kind = (strchr(letters, 'r') ? HW_BREAKPOINT_R : 0) |
                    (strchr(letters, 'w') ? HW_BREAKPOINT_W : 0) |
                    (strchr(letters, 'x') ? HW_BREAKPOINT_X : 0);
    /* x86 wants the length of a pointer for an instruction, and Arm that of the instruction. */
    bool on_arm = encoder->catalog->machine->identity.implementer;
    uint64_t address, length = kind == HW_BREAKPOINT_X && !on_arm ? 8 : 4;
    if (!text_to_u64(address_text, &address) || !kind || letters[strspn(letters, "rwx")] ||
        (length_text && (!text_to_u64(length_text, &length) || !length)))
        return error_set(EINVAL, "a breakpoint reads mem:ADDRESS[/LENGTH][:rwx], such as "
                                 "mem:0x404028/8:w");
    return encode_in_kernel(encoder, PERF_TYPE_BREAKPOINT,
                            (struct code){.config = {kind, address, length}}, encoding);
}
