#include "base/io/spill.h"

#include "base/io/scratch.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    MIN_BYTES = 4 << 20,
    ALIGNMENT = 16
};

void og_spill_add(og_spill *spill, void *pointer, size_t size)
{
    if (size)
        OG_PUSH(spill->arrays, (og_spilled_array){pointer, size, spill->size});
    spill->size += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

void og_spill_add_column(og_spill *spill, og_column *column)
{
    OG_EACH (block, column->blocks)
        if (block->width)
            og_spill_add(spill, (void *)&block->bytes, og_size_of_block(block->width));
}

static uint8_t *items_of(const og_spilled_array *array)
{
    uint8_t *items = NULL;
    memcpy((void *)&items, array->pointer, sizeof items);
    return items;
}

static void point_at(const og_spilled_array *array, const uint8_t *items)
{
    memcpy(array->pointer, (const void *)&items, sizeof items);
}

/* A file on tmpfs is memory too. Other jobs share the disk, so half of its free space is left. */
static bool is_worth_writing(int file, size_t size)
{
    struct statfs disk;
    struct rlimit limit;
    return fstatfs(file, &disk) == 0 && disk.f_type != TMPFS_MAGIC &&
           size <= disk.f_bavail / 2 * (size_t)disk.f_bsize &&
           getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

static bool write_arrays(const og_spill *spill, int file)
{
    OG_EACH (array, spill->arrays) {
        for (size_t done = 0; done < array->size;) {
            const ssize_t count = pwrite(file, items_of(array) + done, array->size - done,
                                         (off_t)(array->offset + done));
            if (count <= 0)
                return false;
            done += (size_t)count;
        }
    }
    return true;
}

void og_spill_write(og_spill *spill)
{
    if (spill->size < MIN_BYTES)
        return;
    const int file = open(og_temporary_folder(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    if (is_worth_writing(file, spill->size) && write_arrays(spill, file)) {
        void *mapping = mmap(NULL, spill->size, PROT_READ, MAP_SHARED, file, 0);
        if (mapping != MAP_FAILED)
            spill->mapping = mapping;
    }
    close(file);
}

void og_spill_switch(const og_spill *spill)
{
    if (!spill->mapping)
        return;
    OG_EACH (array, spill->arrays) {
        free(items_of(array));
        point_at(array, spill->mapping + array->offset);
    }
}

void og_spill_evict(const og_spill *spill)
{
    if (spill->mapping)
        madvise(spill->mapping, spill->size, MADV_DONTNEED);
}

void og_spill_free(og_spill *spill)
{
    if (spill->mapping) {
        OG_EACH (array, spill->arrays)
            point_at(array, NULL);
        munmap(spill->mapping, spill->size);
    }
    free(spill->arrays.items);
    *spill = (og_spill){0};
}
