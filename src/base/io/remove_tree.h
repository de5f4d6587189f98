#pragma once

/* Removes a file, or a folder with all that it holds, as far as it can. It follows no link. */
void og_remove_tree(const char *path);
