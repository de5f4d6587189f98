/* Cells of a table, on a terminal or in CSV. */
#pragma once

#include "base/names.h"
#include "base/text.h"

enum {
    OG_NAME_WIDTH = 26
};

/* Writes a name so that it is safe for a terminal. A source location loses only the folders that it
 * does not need to stay distinct, so --what-if still accepts it. A long label loses its middle, and
 * a long name of C++ its template arguments. */
void og_put_name(og_writer *out, const og_names *names, const char *name);
/* Widens a column, which starts at OG_NAME_WIDTH, so that `name` fits. */
void og_fit_name(size_t *width, const og_names *names, const char *name);
/* Writes as og_put_name does, and pads on the right. */
void og_put_name_cell(og_writer *out, const og_names *names, const char *name, size_t width);
/* Padded on the left, with at least one space. */
void og_put_number_cell(og_writer *out, const char *text, size_t width);
/* A comma, and then the text in quotes unless it is empty or NULL. */
void og_put_csv_cell(og_writer *out, const char *text);
