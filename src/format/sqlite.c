/* The run as a SQLite database. docs/database.md describes its tables. */
#include "format/format.h"

#if OG_HAS_SQLITE
#include "analysis/constructs.h"
#include "base/io/files.h"
#include "base/io/scratch.h"
#include "format/stats/rows.h"
#include "format/stats/stats_output.h"

#include <errno.h>
#include <sqlite3.h>
#include <unistd.h>

enum {
    COPY_SIZE = 1 << 20
};

/* A file that fails is thrown away, so it needs no journal. user_version is the schema's. */
static const char beginning[] = "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
                                "PRAGMA synchronous = OFF; PRAGMA user_version = 1; BEGIN";

/* The first failure sticks, and makes all later calls do nothing. */
typedef struct {
    sqlite3 *connection;
    char *failure;
    sqlite3_stmt *insert; /* into the table that is being filled */
    const og_attribute *columns;
    int key_count;  /* the columns before `columns` */
    uint32_t bound; /* the columns that the last row had */
    og_writer texts[OG_NODE_ATTRIBUTE_COUNT];
} database;

static void check(database *self, int status)
{
    if (status != SQLITE_OK && status != SQLITE_DONE && !self->failure)
        self->failure = og_copy(sqlite3_errstr(status));
}

static void execute(database *self, const char *sql)
{
    if (!self->failure)
        check(self, sqlite3_exec(self->connection, sql, NULL, NULL, NULL));
}

static void prepare(database *self, const char *sql)
{
    sqlite3_finalize(self->insert);
    self->insert = NULL;
    self->bound = 0;
    if (!self->failure)
        check(self, sqlite3_prepare_v2(self->connection, sql, -1, &self->insert, NULL));
}

static void insert(database *self)
{
    check(self, sqlite3_step(self->insert));
    sqlite3_reset(self->insert);
}

/* Ids are text, as in JSON: SQLite has no room for 64 bits, and pandas rounds beyond 53. */
static bool is_text(og_value_type type)
{
    return type == OG_VALUE_TEXT || type == OG_VALUE_WORD || type == OG_VALUE_ID;
}

/* A table whose rows are written one by one. */
typedef struct {
    const char *name;
    const char *keys; /* the definitions of the columns that come before the attributes */
    int key_count;
    const og_attribute *columns;
    int column_count;
    const char *ending; /* of the table's definition */
} table;

static void begin_table(database *self, const table *made)
{
    og_writer sql = {0};
    og_put_format(&sql, "CREATE TABLE %s(%s", made->name, made->keys);
    for (int i = 0; i < made->column_count; i++)
        og_put_format(&sql, "%s%s %s", i + made->key_count ? ", " : "", made->columns[i].name,
                      is_text(made->columns[i].type) ? "TEXT" : "INTEGER");
    og_put(&sql, made->ending);
    execute(self, og_writer_text(&sql));
    sql.count = 0;
    og_put_format(&sql, "INSERT INTO %s VALUES(?", made->name);
    for (int i = 1; i < made->key_count + made->column_count; i++)
        og_put(&sql, ", ?");
    og_put(&sql, ")");
    prepare(self, og_writer_text(&sql));
    og_writer_finish(&sql);
    self->columns = made->columns;
    self->key_count = made->key_count;
}

static void bind_value(database *self, int column, const og_value *value)
{
    const og_value_type type = self->columns[column].type;
    const int parameter = self->key_count + column + 1;
    og_writer *text = &self->texts[column];
    if (!is_text(type)) {
        sqlite3_bind_int64(self->insert, parameter, (int64_t)OG_MIN(value->number, INT64_MAX));
        return;
    }
    text->count = 0;
    if (type == OG_VALUE_ID)
        og_put_number(text, value->number);
    else
        og_put_text(text, value->text, OG_TEXT_PLAIN);
    sqlite3_bind_text(self->insert, parameter, og_writer_text(text), (int)text->count,
                      SQLITE_STATIC);
}

static void insert_row(database *self, const og_value *values, uint32_t present)
{
    for (uint32_t gone = self->bound & ~present; gone; gone &= gone - 1)
        sqlite3_bind_null(self->insert, self->key_count + __builtin_ctz(gone) + 1);
    for (self->bound = present; present; present &= present - 1)
        bind_value(self, __builtin_ctz(present), &values[__builtin_ctz(present)]);
    insert(self);
}

static void add_nodes(database *self, const og_view *view)
{
    begin_table(self, &(table){"nodes", "id INTEGER PRIMARY KEY", 1, og_node_attributes,
                               OG_NODE_ATTRIBUTE_COUNT, ")"});
    og_node_values node = {0};
    for (uint32_t id = 0; id < og_view_size(view) && !self->failure; id++) {
        og_describe_node(&node, view, id);
        /* Other formats leave out the only process, but a join with `tasks` needs it. */
        if (view->dag->processes.count == 1) {
            node.present |= 1U << OG_ATTR_PROCESS;
            node.values[OG_ATTR_PROCESS].number = 0;
        }
        sqlite3_bind_int64(self->insert, 1, id);
        insert_row(self, node.values, node.present);
    }
    og_node_values_free(&node);
}

static void add_edges(database *self, const og_view *view)
{
    /* A message from a rank to itself may join two nodes that have an edge already. */
    begin_table(self, &(table){"edges",
                               "id INTEGER PRIMARY KEY, source INTEGER NOT NULL REFERENCES nodes, "
                               "target INTEGER NOT NULL REFERENCES nodes",
                               3, og_edge_attributes, OG_EDGE_ATTRIBUTE_COUNT, ")"});
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; !self->failure && og_next_view_edge(&in, &edge);) {
        og_short_text buffer;
        const og_edge_values described = og_describe_edge(view->dag, &edge, &buffer);
        sqlite3_bind_int64(self->insert, 2, edge.from);
        sqlite3_bind_int64(self->insert, 3, edge.to);
        insert_row(self, described.values, described.present);
    }
}

static void add_tasks(database *self, const og_stats *stats)
{
    begin_table(self, &(table){"tasks", "", 0, og_task_columns, OG_TASK_COLUMN_COUNT,
                               ", PRIMARY KEY(process, task)) WITHOUT ROWID"});
    og_table_row row = {0};
    for (uint32_t node = 0; node < og_node_count(&stats->dag->forest) && !self->failure; node++) {
        if (og_counts_task(stats->dag, node)) {
            og_describe_task(&row, stats, node);
            insert_row(self, row.values, row.present);
        }
    }
    og_table_row_free(&row);
}

static void add_messages(database *self, const og_dag *dag)
{
    begin_table(self, &(table){"messages", "", 0, og_message_columns, OG_MESSAGE_COLUMN_COUNT,
                               ", PRIMARY KEY(sender_process, receiver_process)) WITHOUT ROWID"});
    const og_traffic pairs = og_sum_traffic(dag);
    og_table_row row = {0};
    for (size_t i = 0; i < pairs.count && !self->failure; i++) {
        og_describe_pair(&row, dag, &pairs.items[i]);
        insert_row(self, row.values, row.present);
    }
    og_table_row_free(&row);
    free(pairs.items);
}

/* These tables are arrays in the JSON of stats. SQLite reads them from that JSON, so the two have
 * the same names and values. */
static const struct {
    const char *name, *columns;
} arrays[] = {
    {"constructs", "name TEXT, full_name TEXT, label TEXT, callers TEXT, count INTEGER, "
                   "work_ns INTEGER, span_ns INTEGER, span_share REAL, device INTEGER, "
                   "min_ns INTEGER, median_ns INTEGER, p95_ns INTEGER, max_ns INTEGER, "
                   "functions TEXT"},
    {"functions", "name TEXT, place TEXT, module TEXT, samples INTEGER, self_ns INTEGER, "
                  "total_ns INTEGER, critical_ns INTEGER, serial_ns INTEGER"},
    {"findings", "kind TEXT, place TEXT, name TEXT, label TEXT, callers TEXT, gain_ns INTEGER, "
                 "count INTEGER, time_ns INTEGER, cores INTEGER, other_places INTEGER, "
                 "others TEXT, functions TEXT, message TEXT"},
};

static void insert_from_json(database *self, const char *sql, const og_writer *json)
{
    prepare(self, sql);
    if (!self->failure)
        check(self, sqlite3_bind_text64(self->insert, 1, json->bytes, json->count, SQLITE_STATIC,
                                        SQLITE_UTF8));
    if (!self->failure)
        insert(self);
}

static void add_array(database *self, const char *name, const char *columns, const og_writer *json)
{
    og_writer sql = {0};
    og_put_format(&sql, "CREATE TABLE %s(id INTEGER PRIMARY KEY, %s)", name, columns);
    execute(self, og_writer_text(&sql));
    sql.count = 0;
    og_put_format(&sql, "INSERT INTO %s SELECT key + 1", name);
    for (const char *column = columns; *column; column += strspn(column, ", ")) {
        og_put_format(&sql, ", json_extract(value, '$.%.*s')", (int)strcspn(column, " "), column);
        column += strcspn(column, ",");
    }
    og_put_format(&sql, " FROM json_each(?, '$.%s')", name);
    insert_from_json(self, og_writer_text(&sql), json);
    og_writer_finish(&sql);
}

static void add_figures(database *self, const og_analysis *analysis)
{
    og_writer json = {0};
    og_put_figures(&(og_json){.out = &json}, analysis);
    for (size_t i = 0; i < OG_COUNT(arrays); i++)
        add_array(self, arrays[i].name, arrays[i].columns, &json);
    execute(self, "CREATE TABLE run(key TEXT PRIMARY KEY, value)");
    insert_from_json(self,
                     "INSERT INTO run SELECT key, value FROM json_each(?) "
                     "WHERE key NOT IN ('constructs', 'functions', 'findings')",
                     &json);
    og_writer_finish(&json);
}

/* Returns NULL, or why it failed. */
static char *fill(const char *path, const og_document *document)
{
    database self = {0};
    check(&self, sqlite3_open_v2(path, &self.connection,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                                 "unix-none"));
    execute(&self, beginning);
    add_figures(&self, document->style.analysis);
    add_messages(&self, document->style.analysis->stats->dag);
    add_tasks(&self, document->style.analysis->stats);
    add_nodes(&self, document->picture.view);
    add_edges(&self, document->picture.view);
    sqlite3_finalize(self.insert);
    execute(&self, "COMMIT");
    sqlite3_close(self.connection);
    for (size_t i = 0; i < OG_COUNT(self.texts); i++)
        og_writer_finish(&self.texts[i]);
    return self.failure;
}

static char *copy_out(og_writer *out, const char *path)
{
    uint64_t size = 0;
    const int file = og_open_regular(path, &size);
    ssize_t count = file < 0 ? -1 : 1;
    for (uint64_t at = 0; count > 0 && at < size && !out->error; at += COPY_SIZE) {
        count = og_read_at(file, og_reserve(out, COPY_SIZE), COPY_SIZE, at);
        out->count += OG_MAX(count, 0);
    }
    char *failure = count < 0 ? og_copy(strerror(errno)) : NULL;
    if (file >= 0)
        close(file);
    return failure;
}

/* SQLite needs a file of its own, and `out` may be a pipe, or be compressed. */
static og_draw_status write_database(og_writer *out, const og_document *document)
{
    const size_t mark = og_scratch_mark();
    char *folder = og_scratch_folder();
    char *failure = folder ? NULL : og_copy(strerror(errno));
    if (folder) {
        char *path = og_join_path(folder, "run.sqlite");
        og_scratch_add(path);
        failure = fill(path, document);
        if (!failure)
            failure = copy_out(out, path);
        free(path);
    }
    og_scratch_remove(mark);
    if (failure)
        *document->failure =
            og_format("cannot build the database in %s: %s; set TMPDIR to a folder with room",
                      og_temporary_folder(), failure);
    OG_FREE(folder, failure);
    return OG_DRAWN;
}
#else
#define write_database NULL
#endif

const og_output_format og_sqlite_format = {"sqlite",
                                           "sqlite",
                                           OG_SHOWS_TABLES,
                                           .is_binary = true,
                                           .is_for_scripts = true,
                                           .write = write_database};
