/* threads.h - starting a thread that leaves signals to the main one. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* False if the system has no thread to spare, and the caller must then do the work. End it with pthread_join. */
bool thread_start(pthread_t *thread, void *(*work)(void *context), void *context);
