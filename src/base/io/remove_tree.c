#include "base/io/remove_tree.h"

#include <ftw.h>
#include <stdio.h>

enum {
    MAX_OPEN_FOLDERS = 8
};

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    (void)remove(path);
    return 0;
}

void og_remove_tree(const char *path)
{
    nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
