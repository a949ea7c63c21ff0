/* chain ROUNDS: each multiplication waits for the last, so others on the core hardly slow it. */
#include "work.h"

static volatile uint64_t outcome;

int main(int argc, char **argv)
{
    uint64_t value = 1;
    for (uint64_t i = number_argument(argc, argv, 1, 0); i; i--)
        value = (value * value + i) | 1;
    outcome = value;
    return 0;
}
