/* The threads that have used the library, what they store, and the user's locks. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "layer.h"

/* It stays until its thread unregisters, since tools collect its storage after it has ended. */
struct known_thread {
    struct known_thread *next;
    unsigned long id;
    void *_Atomic storage[PAPI_NUM_TLS];
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct known_thread *threads;
static unsigned long (*_Atomic identify_thread)(void);
/* A shutdown frees the records of all threads, which learn that from this number. */
static _Atomic unsigned era = 1;
static _Thread_local struct known_thread *own;
static _Thread_local unsigned own_era;

static pthread_mutex_t user_locks[PAPI_NUM_LOCK] = {PTHREAD_MUTEX_INITIALIZER,
                                                    PTHREAD_MUTEX_INITIALIZER};

struct lookup_locks lookup_locks = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                    PTHREAD_MUTEX_INITIALIZER};

static void lock_list(void)
{
    pthread_mutex_lock(&list_lock);
}

static void unlock_list(void)
{
    pthread_mutex_unlock(&list_lock);
}

/* A fork cannot wait for the lookups' locks: their holders wait for one that it has taken. */
static void start_child(void)
{
    pthread_mutex_init(&lookup_locks.natives, NULL);
    pthread_mutex_init(&lookup_locks.components, NULL);
    pthread_mutex_init(&lookup_locks.libraries, NULL);
    unlock_list();
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(lock_list, unlock_list, start_child);
}

int thread_enrol(void)
{
    TRY(need_library());
    if (own_era == era)
        return PAPI_OK;
    if (!(own = calloc(1, sizeof *own)))
        return fail(PAPI_ENOMEM);
    own->id = identify_thread ? PAPI_thread_id() : (unsigned long)getpid();
    own_era = era;
    lock_list();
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
    while (threads) {
        struct known_thread *first = threads;
        threads = first->next;
        free(first);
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
    TRY(thread_enrol());
    lock_list();
    struct known_thread **link = &threads;
    while (*link && *link != own)
        link = &(*link)->next;
    if (*link) {
        *link = own->next;
        free(own);
    }
    unlock_list();
    own_era = 0;
    return PAPI_OK;
}

/* Without either array it only counts. Else `all->num` is their room. */
static int gather(PAPI_all_thr_spec_t *all, int tag)
{
    bool only_counts = !all->id && !all->data;
    int count = 0;
    lock_list();
    for (struct known_thread *thread = threads; thread && (only_counts || count < all->num);
         thread = thread->next, count++) {
        if (all->id)
            all->id[count] = thread->id;
        if (all->data)
            all->data[count] = thread->storage[tag];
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
