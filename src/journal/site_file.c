/* Reads a journal's sites, with their frames and modules. site_fields.h has the format. */
#include "base/containers/id_map.h"
#include "base/io/files.h"
#include "base/text.h"
#include "journal/journal.h"

#include <errno.h>
#include <unistd.h>

enum {
    MAX_SITE_BYTES = 1 << 30,
    FIRST_VERSION_WITH_MODULES = 4
};

typedef struct {
    og_journal *journal;
    const char *at, *end;
    const char *fields[OG_SITE_FIELD_COUNT];
    uint32_t region;    /* of the next site */
    const char *labels; /* likewise; or NULL */
    /* For journals in which each site states its module. */
    int extents_file;
    og_id_map module_numbers;
} parser;

/* False if the file ends first. A last record that is cut short was never used. */
static bool take_fields(parser *self, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (self->at + strlen(self->at) >= self->end)
            return false;
        self->fields[i] = self->at;
        self->at += strlen(self->at) + 1;
    }
    return true;
}

static bool parse_index(const char *text, size_t count, uint32_t *index)
{
    uint64_t number = 0;
    const bool is_valid = og_parse_number(text, &number) && number < count;
    *index = (uint32_t)number;
    return is_valid;
}

static bool add_module(parser *self)
{
    const char *const *fields = self->fields;
    og_journal_module module = {fields[OG_MODULE_PATH], fields[OG_MODULE_BUILD_ID], {0}};
    if (!og_parse_number(fields[OG_MODULE_BASE], &module.extent.base) ||
        !og_parse_number(fields[OG_MODULE_FIRST], &module.extent.first) ||
        !og_parse_number(fields[OG_MODULE_END], &module.extent.end))
        return false;
    OG_PUSH(self->journal->modules, module);
    return true;
}

static bool add_frame(parser *self)
{
    og_journal *journal = self->journal;
    og_journal_frame frame = {0};
    if (!parse_index(self->fields[OG_FRAME_CALLER], journal->frames.count, &frame.caller) ||
        !parse_index(self->fields[OG_FRAME_MODULE], journal->modules.count, &frame.module) ||
        !og_parse_number(self->fields[OG_FRAME_RETURN_ADDRESS], &frame.return_address))
        return false;
    OG_PUSH(journal->frames, frame);
    return true;
}

static bool add_context(parser *self)
{
    self->labels = self->fields[OG_CONTEXT_LABELS];
    return parse_index(self->fields[OG_CONTEXT_REGION], self->journal->sites.count + 1,
                       &self->region);
}

static bool add_site_in(parser *self, uint32_t module, uint32_t stack)
{
    const char *const *fields = self->fields;
    og_journal_site site = {.entry_point = fields[OG_FIELD_ENTRY_POINT],
                            .source = fields[OG_FIELD_SOURCE],
                            .module = module,
                            .stack = stack,
                            .labels = og_text_or(self->labels, ""),
                            .region = self->region};
    self->labels = NULL;
    self->region = 0;
    uint32_t kind = 0;
    if (!parse_index(fields[OG_FIELD_KIND], OG_SITE_KIND_COUNT, &kind) ||
        !og_parse_number(fields[OG_FIELD_BODY], &site.body) ||
        !og_parse_number(fields[OG_FIELD_RETURN_ADDRESS], &site.return_address) ||
        !og_parse_number(fields[OG_FIELD_WITHIN], &site.within))
        return false;
    site.kind = (og_site_kind)kind;
    OG_PUSH(self->journal->sites, site);
    return true;
}

static bool add_site(parser *self)
{
    uint32_t module = 0;
    uint32_t stack = 0;
    return parse_index(self->fields[OG_FIELD_MODULE], self->journal->modules.count, &module) &&
           parse_index(self->fields[OG_FIELD_STACK], self->journal->frames.count, &stack) &&
           add_site_in(self, module, stack);
}

/* Extents only serve to name variables, so a journal can be read without them. */
static bool add_old_site(parser *self)
{
    og_journal *journal = self->journal;
    og_journal_module module = {self->fields[OG_FIELD_MODULE], self->fields[OG_FIELD_STACK], {0}};
    og_module_extent stored;
    if (self->extents_file >= 0 &&
        og_read_at(self->extents_file, &stored, sizeof stored,
                   journal->sites.count * sizeof stored) == sizeof stored)
        module.extent =
            (og_module_extent){le64toh(stored.base), le64toh(stored.first), le64toh(stored.end)};
    else
        journal->lacks_extents |= journal->sites.count < journal->head.site_count;
    const uint64_t build =
        og_hash(og_hash_text(module.path, false), og_hash_text(module.build_id, false));
    const uint32_t number =
        1 + og_id_map_number(&self->module_numbers, og_hash(build, module.extent.first));
    if (number == journal->modules.count)
        OG_PUSH(journal->modules, module);
    return add_site_in(self, number, 0);
}

static int parse_old_sites(parser *self)
{
    self->extents_file =
        og_open_journal_part(self->journal, OG_JOURNAL_EXTENTS_FILE, &(uint64_t){0}, &(int){0});
    bool is_valid = true;
    while (is_valid && take_fields(self, OG_SITE_FIELD_COUNT))
        is_valid = add_old_site(self);
    if (self->extents_file >= 0)
        close(self->extents_file);
    og_id_map_free(&self->module_numbers);
    return is_valid ? 0 : EBADMSG;
}

static int parse_records(parser *self)
{
    static const struct {
        const char *letter;
        size_t field_count;
        bool (*add)(parser *self);
    } types[] = {{OG_MODULE_RECORD, OG_MODULE_FIELD_COUNT, add_module},
                 {OG_FRAME_RECORD, OG_FRAME_FIELD_COUNT, add_frame},
                 {OG_CONTEXT_RECORD, OG_CONTEXT_FIELD_COUNT, add_context},
                 {OG_SITE_RECORD, OG_SITE_FIELD_COUNT, add_site}};
    while (take_fields(self, 1)) {
        size_t type = 0;
        while (type < OG_COUNT(types) && strcmp(self->fields[0], types[type].letter) != 0)
            type++;
        if (type == OG_COUNT(types))
            return EBADMSG;
        if (!take_fields(self, types[type].field_count))
            break;
        if (!types[type].add(self))
            return EBADMSG;
    }
    return 0;
}

int og_read_sites(og_journal *journal)
{
    journal->sites.count = journal->modules.count = journal->frames.count = 0;
    OG_PUSH(journal->modules, (og_journal_module){"", "", {0}});
    OG_PUSH(journal->frames, (og_journal_frame){0});
    uint64_t size = 0;
    int error = 0;
    const int file = og_open_journal_part(journal, OG_JOURNAL_SITES_FILE, &size, &error);
    if (file < 0)
        return error;
    size = OG_MIN(size, MAX_SITE_BYTES);
    free(journal->site_text);
    journal->site_text = og_alloc(size + 1, 1);
    const ssize_t count = og_read_at(file, journal->site_text, size, 0);
    error = errno;
    close(file);
    if (count < 0)
        return error;
    parser in = {journal, journal->site_text, .end = journal->site_text + count};
    return journal->head.version < FIRST_VERSION_WITH_MODULES ? parse_old_sites(&in)
                                                              : parse_records(&in);
}
