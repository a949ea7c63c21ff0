/* watched [COUNT]: writes that often to one fixed address, or else prints the address. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define ADDRESS ((void *)0x10000000)

int main(int argc, char **argv)
{
    if (argc < 2)
        return printf("%p\n", ADDRESS) < 0;
    volatile uint64_t *word =
        mmap(ADDRESS, sizeof *word, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (word != ADDRESS)
        return 1;
    for (uint64_t left = strtoull(argv[1], NULL, 10); left; left--)
        *word = left;
    return 0;
}
