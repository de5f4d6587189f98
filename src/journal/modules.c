#include "journal/modules.h"

#include "base/io/files.h"
#include "base/text.h"

static char *path_of_copy(const og_journal *journal, const og_journal_module *module)
{
    return og_format("%s/" OG_JOURNAL_MODULE_FILE "%s", journal->folder,
                     og_base_name(module->build_id));
}

/* The module's original path is tried first, since a separate debug file is looked for beside it.
 * The journal's copy serves if the original is gone, or has been stripped. */
og_debug_info *og_open_module(const og_journal *journal, uint32_t module)
{
    const og_journal_module *wanted = &journal->modules.items[module];
    og_debug_info *info = og_open_debug_info(wanted->path, wanted->build_id);
    if (info && og_has_lines(info))
        return info;
    char *path = path_of_copy(journal, wanted);
    og_debug_info *copy = og_open_debug_info(path, wanted->build_id);
    free(path);
    og_close_debug_info(copy ? info : NULL);
    return copy ? copy : info;
}

/* The system's libraries all name debug files that nobody has. Only the user's own have copies. */
static bool is_missing(const og_journal *journal, const og_journal_module *module,
                       const og_debug_info *info)
{
    char *copy = path_of_copy(journal, module);
    const bool is_users_own = og_is_regular(copy);
    free(copy);
    return *module->path && (!info || (is_users_own && og_lacks_debug_file(info)));
}

og_debug_info *og_info_of_module(og_modules *modules, uint32_t module)
{
    const og_journal_module *wanted = &modules->journal->modules.items[module];
    const uint32_t number =
        og_id_map_number(&modules->numbers, og_hash(og_hash_text(wanted->path, false),
                                                    og_hash_text(wanted->build_id, false)));
    if (number == modules->infos.count) {
        OG_PUSH(modules->infos, og_open_module(modules->journal, module));
        if (!modules->missing && is_missing(modules->journal, wanted, OG_LAST(modules->infos)))
            modules->missing = wanted->path;
    }
    return modules->infos.items[number];
}

void og_close_modules(og_modules *modules)
{
    OG_EACH (info, modules->infos)
        og_close_debug_info(*info);
    free(modules->infos.items);
    og_id_map_free(&modules->numbers);
}
