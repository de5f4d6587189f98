#include "base/io/output_file.h"

#include "base/io/scratch.h"

int og_output_open(og_output_file *file, const char *path)
{
    file->scratch_mark = og_scratch_mark();
    const int error = og_atomic_open(&file->atomic, path, og_scratch_add);
    file->writer = og_writer_to(file->atomic.descriptor);
    if (error)
        og_scratch_remove(file->scratch_mark);
    return error;
}

int og_output_commit(og_output_file *file)
{
    int error = og_writer_finish(&file->writer);
    if (error)
        og_atomic_discard(&file->atomic);
    else
        error = og_atomic_commit(&file->atomic);
    og_scratch_remove(file->scratch_mark);
    return error;
}

void og_output_discard(og_output_file *file)
{
    file->writer.count = 0;
    og_writer_finish(&file->writer);
    og_atomic_discard(&file->atomic);
    og_scratch_remove(file->scratch_mark);
}
