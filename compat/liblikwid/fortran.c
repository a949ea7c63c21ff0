/*
 * The link names behind likwid.f90. A string's length follows the other arguments, as an int or a
 * size_t by compiler; in a register, its lower half serves for both.
 */
#include <corewise/marker.h>

#include "likwid.h"

/* One more than the longest tag or path, so that a longer one is refused and not cut. */
enum { LONGEST = CW_REGION_NAME_MAX + 1 };

static const char *unpadded(char buffer[static LONGEST + 1], const char *text, int length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    size_t kept = length < 0 ? 0 : length > LONGEST ? LONGEST : (size_t)length;
    memcpy(buffer, text, kept);
    buffer[kept] = '\0';
    return buffer;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a declarator */
#define SUBROUTINE(signature)                                                                      \
    CW_API void signature;                                                                         \
    void signature
/* NOLINTEND(bugprone-macro-parentheses) */

#define WITHOUT_ARGUMENTS(name, function)                                                          \
    SUBROUTINE(name(void))                                                                         \
    {                                                                                              \
        function();                                                                                \
    }

#define WITH_TEXT(name, function)                                                                  \
    SUBROUTINE(name(const char *text, int length))                                                 \
    {                                                                                              \
        char buffer[LONGEST + 1];                                                                  \
        function(unpadded(buffer, text, length));                                                  \
    }

WITHOUT_ARGUMENTS(likwid_markerinit_, likwid_markerInit)
WITHOUT_ARGUMENTS(likwid_markerthreadinit_, likwid_markerThreadInit)
WITHOUT_ARGUMENTS(likwid_markernextgroup_, likwid_markerNextGroup)
WITHOUT_ARGUMENTS(likwid_markerclose_, likwid_markerClose)
WITH_TEXT(likwid_markerregisterregion_, likwid_markerRegisterRegion)
WITH_TEXT(likwid_markerstartregion_, likwid_markerStartRegion)
WITH_TEXT(likwid_markerstopregion_, likwid_markerStopRegion)
WITH_TEXT(likwid_markerresetregion_, likwid_markerResetRegion)
WITH_TEXT(likwid_markerwritefile_, likwid_markerWriteFile)

SUBROUTINE(likwid_markergetregion_(const char *tag, int *event_count, double *events,
                                   double *seconds, int *calls, int length))
{
    char buffer[LONGEST + 1];
    likwid_markerGetRegion(unpadded(buffer, tag, length), event_count, events, seconds, calls);
}
