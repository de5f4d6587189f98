/* Mutexes, read-write locks and spin locks. */
#pragma once

#include "record/threads/held_locks.h"

/* Before a mutex is released. A waiter in another process makes it contended too. */
void og_look_for_other_processes(const og_held_lock *mutex);
