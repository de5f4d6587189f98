#include "model/edits.h"

void og_add_edit(og_edits *edits, uint32_t site, og_edit edit)
{
    const uint32_t place = site + 1;
    while (!edits->by_site.items || edits->by_site.count <= place)
        OG_PUSH(edits->by_site, OG_NO_EDIT);
    edits->by_site.items[place] |= edit;
}

void og_add_edits(og_edits *edits, const og_edits *more)
{
    for (uint32_t place = 0; place < more->by_site.count; place++)
        og_add_edit(edits, place - 1, more->by_site.items[place]);
    OG_EACH (address, more->addresses)
        OG_PUSH(edits->addresses, *address);
}

void og_edits_free(og_edits *edits)
{
    free(edits->by_site.items);
    free(edits->addresses.items);
    *edits = (og_edits){0};
}
