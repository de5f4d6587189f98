#include "import/events/mpi_epochs.h"

static uint64_t request_for(uint32_t window, uint32_t origin)
{
    return og_hash(window, origin) | (uint64_t)1 << 63;
}

static void close_epoch(og_epochs *epochs, og_indices *peers, uint32_t window, uint8_t flags)
{
    OG_EACH (peer, *peers)
        OG_PUSH(epochs->steps, (og_epoch_step){flags, *peer, request_for(window, *peer)});
    peers->count = 0;
}

bool og_take_epoch_event(og_epochs *epochs, const char *call, uint32_t window, uint32_t peer)
{
    const uint32_t number = og_id_map_number(&epochs->numbers, window);
    if (number >= epochs->windows.count)
        OG_PUSH(epochs->windows, (og_open_epochs){0});
    og_open_epochs *open = &epochs->windows.items[number];
    epochs->steps.count = 0;
    if (strcasestr(call, "win_complete")) {
        close_epoch(epochs, &open->targets, window, OG_STEP_SEND);
    } else if (strcasestr(call, "win_wait") || strcasestr(call, "win_test")) {
        close_epoch(epochs, &open->origins, window, OG_STEP_RECEIVE | OG_STEP_HAS_REQUEST);
    } else if (strcasestr(call, "win_start")) {
        if (peer != OG_NONE)
            OG_PUSH(open->targets, peer);
    } else if (!strcasestr(call, "win_post")) {
        return false;
    } else if (peer != OG_NONE) {
        OG_PUSH(open->origins, peer);
        OG_PUSH(epochs->steps, (og_epoch_step){OG_STEP_REQUEST | OG_STEP_HAS_REQUEST, peer,
                                               request_for(window, peer)});
    }
    return true;
}

void og_epochs_free(og_epochs *epochs)
{
    OG_EACH (open, epochs->windows) {
        OG_FREE(open->targets.items, open->origins.items);
    }
    og_id_map_free(&epochs->numbers);
    OG_FREE(epochs->windows.items, epochs->steps.items);
}
