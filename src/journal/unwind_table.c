/* libdw tells only the row of the table that an address lies in, and not where its entry starts. */
#include "journal/unwind_table.h"

#include "base/memory.h"

#include <gelf.h>
#include <string.h>

enum {
    /* Version 1, and numbers of four bytes: what every linker writes. */
    USUAL_ENCODINGS = 0x3b031b01,
    COUNT_OFFSET = 8,
    TABLE_OFFSET = 12,
    ROW_BYTES = 8,
    LENGTH_OFFSET = 12 /* of the code, in an entry */
};

typedef struct {
    const char *bytes;
    size_t size;
    GElf_Phdr segment;
} table;

/* At an offset from the segment's start. 0 if that is outside the file. */
static int64_t number_at(const table *self, int64_t offset)
{
    int32_t number = 0;
    const uint64_t at = self->segment.p_offset + (uint64_t)offset;
    if (at < self->size && self->size - at >= sizeof number)
        memcpy(&number, self->bytes + at, sizeof number);
    return number;
}

static uint64_t start_of_row(const table *self, size_t row)
{
    return self->segment.p_vaddr +
           (uint64_t)number_at(self, (int64_t)(TABLE_OFFSET + row * ROW_BYTES));
}

uint64_t og_find_function_start(Elf *file, uint64_t address)
{
    table self = {0};
    self.bytes = elf_rawfile(file, &self.size);
    for (int i = 0; self.segment.p_type != PT_GNU_EH_FRAME; i++)
        if (!self.bytes || !gelf_getphdr(file, i, &self.segment))
            return address;
    if (number_at(&self, 0) != USUAL_ENCODINGS)
        return address;
    const size_t count = OG_MIN((uint32_t)number_at(&self, COUNT_OFFSET), self.size / ROW_BYTES);
    const size_t next = OG_BINARY_SEARCH(i, 0, count, start_of_row(&self, i) <= address);
    if (!next)
        return address;
    const uint64_t start = start_of_row(&self, next - 1);
    const int64_t entry = number_at(&self, (int64_t)(TABLE_OFFSET + next * ROW_BYTES - 4));
    const uint64_t end = start + (uint32_t)number_at(&self, entry + LENGTH_OFFSET);
    return address < end ? start : end;
}
