/* The threads that have used the library, what they store, and the user's locks. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "layer.h"

/* It stays until its thread unregisters, since tools collect its storage after it has ended. */
struct known_thread {
    struct known_thread *next;
    unsigned long id;
    pid_t number;
    unsigned era;
    void *_Atomic storage[PAPI_NUM_TLS];
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct known_thread *threads;
static unsigned long (*_Atomic identify_thread)(void);
/* A shutdown ends an era. The record of a thread that may be using it stays, but is void. */
static _Atomic unsigned era = 1;
static _Thread_local struct known_thread *own;
static _Thread_local pid_t own_number;

static pthread_mutex_t user_locks[PAPI_NUM_LOCK] = {PTHREAD_MUTEX_INITIALIZER,
                                                    PTHREAD_MUTEX_INITIALIZER};

struct table_locks table_locks = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                  PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

pid_t thread_number(void)
{
    return own_number ? own_number : (own_number = gettid());
}

bool thread_is_caller_or_gone(pid_t thread)
{
    return thread == thread_number() || (tgkill(getpid(), thread, 0) < 0 && errno == ESRCH);
}

static void lock_list(void)
{
    pthread_mutex_lock(&list_lock);
}

static void unlock_list(void)
{
    pthread_mutex_unlock(&list_lock);
}

/* A fork cannot wait for the tables' locks: their holders wait for one that it has taken. */
static void start_child(void)
{
    own_number = 0;
    if (own)
        own->number = thread_number();
    pthread_mutex_init(&table_locks.handles, NULL);
    pthread_mutex_init(&table_locks.natives, NULL);
    pthread_mutex_init(&table_locks.components, NULL);
    pthread_mutex_init(&table_locks.libraries, NULL);
    unlock_list();
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(lock_list, unlock_list, start_child);
}

/* With the list locked. */
static void drop_record(struct known_thread **link)
{
    struct known_thread *dropped = *link;
    *link = dropped->next;
    own = own == dropped ? NULL : own;
    free(dropped);
}

static void drop_own_record(void)
{
    lock_list();
    struct known_thread **link = &threads;
    while (*link && *link != own)
        link = &(*link)->next;
    if (*link)
        drop_record(link);
    unlock_list();
}

int thread_enrol(void)
{
    TRY(need_library());
    if (own && own->era == era)
        return PAPI_OK;
    if (own)
        drop_own_record();
    if (!(own = calloc(1, sizeof *own)))
        return fail(PAPI_ENOMEM);
    own->id = identify_thread ? PAPI_thread_id() : (unsigned long)getpid();
    own->number = thread_number();
    lock_list();
    own->era = era;
    own->next = threads;
    threads = own;
    unlock_list();
    return PAPI_OK;
}

void threads_forget(void)
{
    identify_thread = NULL;
    lock_list();
    era++;
    for (struct known_thread **link = &threads; *link;) {
        if (thread_is_caller_or_gone((*link)->number))
            drop_record(link);
        else
            link = &(*link)->next;
    }
    unlock_list();
}

bool threads_are_identified(void)
{
    return identify_thread;
}

int PAPI_thread_init(unsigned long (*identify)(void))
{
    TRY(thread_enrol());
    identify_thread = identify;
    unsigned long id = identify ? identify() : (unsigned long)getpid();
    lock_list();
    own->id = id;
    unlock_list();
    return PAPI_OK;
}

unsigned long PAPI_thread_id(void)
{
    unsigned long (*identify)(void) = identify_thread;
    return identify ? identify() : (unsigned long)fail(PAPI_EMISC);
}

int PAPI_register_thread(void)
{
    return thread_enrol();
}

int PAPI_unregister_thread(void)
{
    TRY(need_library());
    drop_own_record();
    return PAPI_OK;
}

/* Without either array it only counts. Else `all->num` is their room. */
static int gather(PAPI_all_thr_spec_t *all, int tag)
{
    bool only_counts = !all->id && !all->data;
    int count = 0;
    lock_list();
    for (struct known_thread *thread = threads; thread && (only_counts || count < all->num);
         thread = thread->next) {
        if (thread->era != era)
            continue;
        if (all->id)
            all->id[count] = thread->id;
        if (all->data)
            all->data[count] = thread->storage[tag];
        count++;
    }
    unlock_list();
    all->num = count;
    return PAPI_OK;
}

int PAPI_list_threads(unsigned long *ids, int *count)
{
    if (!count || (ids && *count <= 0))
        return fail(PAPI_EINVAL);
    PAPI_all_thr_spec_t all = {ids ? *count : 0, .id = ids};
    gather(&all, 0);
    *count = all.num;
    return PAPI_OK;
}

int PAPI_set_thr_specific(int tag, void *value)
{
    TRY(thread_enrol());
    if (tag < 0 || tag >= PAPI_NUM_TLS)
        return fail(PAPI_EINVAL);
    own->storage[tag] = value;
    return PAPI_OK;
}

int PAPI_get_thr_specific(int tag, void **value)
{
    int slot = tag & ~PAPI_TLS_ALL_THREADS;
    TRY(need_library());
    if (slot < 0 || slot >= PAPI_NUM_TLS || !value)
        return fail(PAPI_EINVAL);
    if (tag & PAPI_TLS_ALL_THREADS)
        return gather((PAPI_all_thr_spec_t *)value, slot);
    TRY(thread_enrol());
    *value = own->storage[slot];
    return PAPI_OK;
}

static int use_lock(int (*change)(pthread_mutex_t *lock), int index)
{
    if (index < 0 || index >= PAPI_NUM_LOCK)
        return fail(PAPI_EINVAL);
    change(&user_locks[index]);
    return PAPI_OK;
}

int PAPI_lock(int index)
{
    return use_lock(pthread_mutex_lock, index);
}

int PAPI_unlock(int index)
{
    return use_lock(pthread_mutex_unlock, index);
}
