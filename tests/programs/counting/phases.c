/*
 * phases STEP...: does the steps in turn, on one thread.
 *   cpu=N  moves to that CPU      touch=N  causes N page faults      spin=N  works for N ms
 *   nap=N  sleeps N times         on, off  tells the pipe "control", and waits for "answer"
 */
#include <string.h>

#include "work.h"

static void tell(const char *command)
{
    char line[32];
    FILE *control = fopen("control", "we"), *answer = fopen("answer", "re");
    if (!control || !answer || fprintf(control, "%s\n", command) < 0 || fclose(control) ||
        !fgets(line, sizeof line, answer) || fclose(answer))
        give_up(command);
}

int main(int argc, char **argv)
{
    for (char **step = argv + 1; step < argv + argc; step++) {
        const char *value = strchr(*step, '=');
        uint64_t amount = value ? strtoull(value + 1, NULL, 0) : 0;
        if (!value)
            tell(*step);
        else if (strncmp(*step, "cpu", 3) == 0)
            move_to(amount);
        else if (strncmp(*step, "touch", 5) == 0)
            touch_pages(amount);
        else if (strncmp(*step, "spin", 4) == 0)
            spin_ms(amount);
        else
            while (amount--)
                usleep(1000);
    }
    return 0;
}
