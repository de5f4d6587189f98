#include "base/io/parallel_text.h"

#include "base/threads.h"

#include <pthread.h>

enum {
    ITEMS_PER_BLOCK = 4096,
    MAX_THREADS = 8 /* more would only wait for the file */
};

typedef struct {
    og_writer *out;
    size_t count;
    og_range_writer *put;
    const void *data;

    pthread_mutex_t lock; /* for `out` too */
    pthread_cond_t part_is_written;
    size_t taken, written; /* in items */
} parallel_text;

static void put_blocks(void *data, size_t thread)
{
    (void)thread;
    parallel_text *self = data;
    og_writer part = {0};
    pthread_mutex_lock(&self->lock);
    while (self->taken < self->count && !self->out->error) {
        const size_t first = self->taken;
        const size_t end = self->taken = OG_MIN(first + ITEMS_PER_BLOCK, self->count);
        pthread_mutex_unlock(&self->lock);
        part.count = 0;
        self->put(&part, self->data, first, end);
        pthread_mutex_lock(&self->lock);
        while (self->written != first)
            pthread_cond_wait(&self->part_is_written, &self->lock);
        og_put_block(self->out, og_writer_text(&part), part.count);
        self->written = end;
        pthread_cond_broadcast(&self->part_is_written);
    }
    pthread_mutex_unlock(&self->lock);
    og_writer_finish(&part);
}

void og_put_in_parallel(og_writer *out, size_t count, og_range_writer *put, const void *data)
{
    parallel_text self = {out,
                          count,
                          put,
                          data,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .part_is_written = PTHREAD_COND_INITIALIZER};
    const size_t parts = (count + ITEMS_PER_BLOCK - 1) / ITEMS_PER_BLOCK;
    og_parallel_for(OG_MIN(parts, (size_t)MAX_THREADS), MAX_THREADS, put_blocks, &self);
    pthread_cond_destroy(&self.part_is_written);
    pthread_mutex_destroy(&self.lock);
}
