#include "store/checkpointer.h"

#include "base/threads.h"
#include "store/db.h"

struct checkpointer {
    struct store *store;
    pthread_t thread;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    bool written, stopped;
};

static void tell(struct checkpointer *checkpointer, bool *flag)
{
    pthread_mutex_lock(&checkpointer->lock);
    *flag = true;
    pthread_cond_signal(&checkpointer->changed);
    pthread_mutex_unlock(&checkpointer->lock);
}

static int after_commit(void *context, sqlite3 *db, const char *name, int pages)
{
    (void)db, (void)name, (void)pages;
    tell(context, &((struct checkpointer *)context)->written);
    return SQLITE_OK;
}

/* False once it is to stop. */
static bool wait_for_writes(struct checkpointer *checkpointer)
{
    pthread_mutex_lock(&checkpointer->lock);
    while (!checkpointer->written && !checkpointer->stopped)
        pthread_cond_wait(&checkpointer->changed, &checkpointer->lock);
    bool goes_on = !checkpointer->stopped;
    checkpointer->written = false;
    pthread_mutex_unlock(&checkpointer->lock);
    return goes_on;
}

/* An error loses nothing: the pages stay in the log. */
static void *checkpoint(void *context)
{
    struct checkpointer *checkpointer = context;
    sqlite3 *db = NULL;
    bool opened =
        sqlite3_open_v2(checkpointer->store->path, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK;
    while (opened && wait_for_writes(checkpointer))
        sqlite3_exec(db, "PRAGMA wal_checkpoint(PASSIVE)", NULL, NULL, NULL);
    sqlite3_close(db);
    return NULL;
}

struct checkpointer *checkpointer_start(struct store *store)
{
    if (!or_else(sqlite3_db_filename(store->db, "main"), NULL))
        return NULL;
    struct checkpointer *checkpointer = xcalloc(1, sizeof *checkpointer);
    *checkpointer = (struct checkpointer){store, .lock = PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    if (!thread_start(&checkpointer->thread, checkpoint, checkpointer)) {
        free(checkpointer);
        return NULL;
    }
    sqlite3_wal_hook(store->db, after_commit, checkpointer);
    return checkpointer;
}

void checkpointer_stop(struct checkpointer *checkpointer)
{
    if (!checkpointer)
        return;
    sqlite3_wal_autocheckpoint(checkpointer->store->db, CHECKPOINT_PAGES);
    tell(checkpointer, &checkpointer->stopped);
    pthread_join(checkpointer->thread, NULL);
    free(checkpointer);
}
