#include "journal/fortran_lines.h"

#include "base/io/files.h"
#include "base/text.h"

#include <regex.h>
#include <unistd.h>

#define LINE_START "^[ \t0-9]*([a-z_0-9]+ *: *)?"
#define WORD_END "([^a-z_0-9]|$)"

enum {
    MAX_SOURCE_BYTES = 64 << 20
};

typedef enum {
    OPENS_BLOCK,
    CLOSES_BLOCK,
    ENDS_PROCEDURE,
    ENDS_LOOP,
    BRANCHES,
    IS_BLANK,
    GOES_ON,
    PATTERN_COUNT
} pattern;

static const char *const patterns[PATTERN_COUNT] = {
    [OPENS_BLOCK] = LINE_START "(if *\\(.*\\) *then *$|do *$|do +[a-z]|select *(case|type)|"
                               "block *$|associate *\\()",
    [CLOSES_BLOCK] = LINE_START "end *(if|do|select|block|associate)" WORD_END,
    [ENDS_PROCEDURE] = LINE_START "(end *|contains *|end *(subroutine|function|program).*)$",
    [BRANCHES] = LINE_START "(else|case)",
    [ENDS_LOOP] = LINE_START "end *do" WORD_END,
    [IS_BLANK] = "^[ \t]*(#.*)?$",
    [GOES_ON] = "& *$",
};

typedef struct {
    regex_t compiled[PATTERN_COUNT];
    const char *path;
    og_strings statements; /* by line from 0, without comments; continued lines join their last */
} source;

static bool is(const source *self, pattern kind, size_t line)
{
    return regexec(&self->compiled[kind], self->statements.items[line], 0, NULL, 0) == 0;
}

static void add_line(source *self, char *text)
{
    og_strings *all = &self->statements;
    text[strcspn(text, "!\r")] = '\0';
    if (!all->count || !is(self, GOES_ON, all->count - 1)) {
        OG_PUSH(*all, og_copy(text));
        return;
    }
    char *joined = og_format("%s%s", OG_LAST(*all), text);
    *OG_LAST(*all) = '\0';
    OG_PUSH(*all, joined);
}

static void read_source(source *self, const char *path)
{
    if (self->path && strcmp(self->path, path) == 0)
        return;
    og_strings_free(&self->statements);
    self->path = path;
    uint64_t size = 0;
    const int file = og_open_regular(path, &size);
    if (file < 0)
        return;
    size = OG_MIN(size, MAX_SOURCE_BYTES);
    char *text = og_alloc(size + 1, 1);
    if (og_read_at(file, text, size, 0) > 0)
        for (char *rest = text; rest;)
            add_line(self, strsep(&rest, "\n"));
    close(file);
    free(text);
}

/* The entry point is the name and an underscore, perhaps with "f08" after that. */
static bool has_call(const source *self, size_t line, const char *entry_point)
{
    const char *end = og_text_or(strstr(entry_point, "_f08"), strrchr(entry_point, '_'));
    char *name = og_format("%.*s", (int)(end - entry_point), entry_point);
    const char *found = strcasestr(self->statements.items[line], name);
    if (found)
        found += strlen(name);
    free(name);
    return found && found[strspn(found, " &")] == '(';
}

/* The calls that a line may stand for. */
typedef struct {
    const char *entry_point;
    og_indices lines;  /* from 1 */
    bool has_branches; /* which the compiler may have put in any order */
} candidates;

/* Adds the calls that are directly in the block, and returns the line of its end. */
static size_t search_block(const source *self, size_t first, candidates *found)
{
    size_t line = first + 1;
    for (int depth = 0; line < self->statements.count && !is(self, ENDS_PROCEDURE, line); line++) {
        depth += is(self, OPENS_BLOCK, line) - is(self, CLOSES_BLOCK, line);
        if (depth < 0)
            break;
        found->has_branches |= !depth && is(self, BRANCHES, line);
        if (!depth && has_call(self, line, found->entry_point))
            OG_PUSH(found->lines, (uint32_t)line + 1);
    }
    return line;
}

static size_t start_of_block(const source *self, size_t end)
{
    size_t line = end;
    for (int depth = 1; depth && line; line--)
        depth += is(self, CLOSES_BLOCK, line - 1) - is(self, OPENS_BLOCK, line - 1);
    return line;
}

static bool ends_loop_after(const source *self, size_t *line)
{
    size_t next = *line + 1;
    while (next < self->statements.count && is(self, IS_BLANK, next))
        next++;
    if (next >= self->statements.count || !is(self, ENDS_LOOP, next))
        return false;
    *line = next;
    return true;
}

OG_COMPARATOR(compare_lines, uint32_t, OG_COMPARE(*a, *b))

/* A loop has the line of its last statement, and any other block that of its first line. */
static void find_candidates(const source *self, size_t line, candidates *found)
{
    size_t end = line;
    if (is(self, OPENS_BLOCK, line))
        end = search_block(self, line, found);
    else if (!ends_loop_after(self, &(size_t){line}) && !has_call(self, line, found->entry_point))
        search_block(self, line, found);
    while (ends_loop_after(self, &end))
        search_block(self, start_of_block(self, end), found);
    OG_SORT(found->lines, compare_lines);
}

typedef struct {
    const og_journal_site *site;
    og_place *place;
} call;

static int compare_blocks(const call *a, const call *b)
{
    if (strcmp(a->place->file, b->place->file) != 0)
        return strcmp(a->place->file, b->place->file);
    if (a->place->line != b->place->line)
        return OG_COMPARE(a->place->line, b->place->line);
    return strcmp(a->site->entry_point, b->site->entry_point);
}

OG_COMPARATOR(compare_calls, call, compare_blocks(a, b), OG_ASCENDING(site->return_address))

/* All the calls in `alike` have the same line and the same entry point. */
static void correct_block(source *self, const call *alike, size_t count)
{
    read_source(self, alike->place->file);
    if (alike->place->line > self->statements.count)
        return;
    candidates found = {.entry_point = alike->site->entry_point};
    find_candidates(self, alike->place->line - 1, &found);
    /* A call has a site for each of its callers. */
    size_t addresses = 1;
    for (size_t i = 1; i < count; i++)
        addresses += alike[i].site->return_address != alike[i - 1].site->return_address;
    if (found.lines.count == 1 || (found.lines.count == addresses && !found.has_branches)) {
        for (size_t i = 0, nth = 0; i < count; i++) {
            nth += i && alike[i].site->return_address != alike[i - 1].site->return_address;
            alike[i].place->line = found.lines.items[nth % found.lines.count];
        }
    }
    free(found.lines.items);
}

void og_correct_fortran_lines(const og_journal *journal, og_place *places)
{
    OG_ARRAY(call) calls = {0};
    for (size_t i = 0; i < journal->sites.count; i++) {
        const og_journal_site *site = &journal->sites.items[i];
        if (site->kind == OG_SITE_MPI && og_starts_with(site->entry_point, "mpi_") &&
            places[i].line)
            OG_PUSH(calls, (call){site, &places[i]});
    }
    if (!calls.count)
        return;
    OG_SORT(calls, compare_calls);
    source self = {0};
    for (size_t i = 0; i < PATTERN_COUNT; i++)
        if (regcomp(&self.compiled[i], patterns[i], REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
            og_out_of_memory();
    for (size_t first = 0, end = 0; first < calls.count; first = end) {
        while (end < calls.count && compare_blocks(&calls.items[first], &calls.items[end]) == 0)
            end++;
        correct_block(&self, &calls.items[first], end - first);
    }
    for (size_t i = 0; i < PATTERN_COUNT; i++)
        regfree(&self.compiled[i]);
    og_strings_free(&self.statements);
    free(calls.items);
}
