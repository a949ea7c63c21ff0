/* Each thread takes a page fault, starts its successor and ends, until the process is killed. */
#include "work.h"

static void *pass_on(void *unused)
{
    pthread_t successor;
    touch_pages(1);
    while (pthread_create(&successor, NULL, pass_on, unused) != 0)
        usleep(1000);
    pthread_detach(successor);
    return NULL;
}

int main(void)
{
    pass_on(NULL);
    puts("running");
    fflush(stdout);
    pause();
    return 0;
}
