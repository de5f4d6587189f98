#include "import/records.h"

/* The first byte of a record is its kind and these. The second is its detail. */
enum {
    HAS_TASK = OG_RECORD_KIND_COUNT,
    HAS_OTHER = 2 * HAS_TASK,
    HAS_SITE = 2 * HAS_OTHER,
    MAX_RECORD_BYTES = 4 + sizeof(og_site) + 3 * (size_t)OG_MAX_VARINT_BYTES,
};

static uint8_t *pack_site(og_packer *packer, uint8_t *at, const og_site *site)
{
    const uint8_t slot = og_hash_site(site) % OG_CACHED_SITES;
    const bool is_new =
        !packer->has_site[slot] || memcmp(&packer->sites[slot], site, sizeof *site) != 0;
    *at++ = slot;
    *at++ = is_new;
    if (!is_new)
        return at;
    packer->sites[slot] = *site;
    packer->has_site[slot] = true;
    memcpy(at, site, sizeof *site);
    return at + sizeof *site;
}

void og_pack_record(og_packer *packer, const og_record *record, const og_site *site)
{
    uint8_t *first = og_bytes_end(packer->output, MAX_RECORD_BYTES);
    uint8_t head = record->kind;
    const uint64_t time = OG_MAX(record->time, packer->time);
    uint8_t *at = og_put_varint(first + 2, time - packer->time);
    packer->time = time;
    if (record->task != OG_NO_TASK) {
        head |= HAS_TASK;
        at = og_put_difference(at, record->task, packer->name);
        packer->name = record->task;
    }
    if (record->other != OG_NO_TASK) {
        head |= HAS_OTHER;
        at = og_put_difference(at, record->other, packer->name);
        packer->name = record->other;
    }
    if (site && (site->label != OG_NONE || site->file != OG_NONE)) {
        head |= HAS_SITE;
        at = pack_site(packer, at, site);
    }
    first[0] = head;
    first[1] = record->detail;
    packer->output->count += (size_t)(at - first);
}

void og_unpacker_begin_location(og_unpacker *unpacker)
{
    unpacker->time = 0;
    unpacker->name = 0;
}

static uint32_t copy_string(og_unpacker *unpacker, uint32_t string)
{
    if (string == OG_NONE)
        return OG_NONE;
    const uint32_t known = og_id_map_get(&unpacker->copied_strings, string);
    if (known != OG_NONE)
        return known;
    const char *text = og_string_at(unpacker->strings, string);
    return og_id_map_intern(&unpacker->copied_strings, string,
                            og_string_intern(unpacker->names, text));
}

static uint32_t unpack_site(og_unpacker *unpacker, const uint8_t *at)
{
    og_site site;
    memcpy(&site, at, sizeof site);
    site.label = copy_string(unpacker, site.label);
    site.file = copy_string(unpacker, site.file);
    site.function = copy_string(unpacker, site.function);
    return og_site_intern(unpacker->names, site);
}

const uint8_t *og_unpack_record(og_unpacker *unpacker, const uint8_t *at, og_record *record)
{
    const uint8_t head = *at++;
    const uint8_t detail = *at++;
    unpacker->time += og_take_varint(&at);
    *record = (og_record){
        unpacker->time, OG_NO_TASK, OG_NO_TASK, OG_NONE, head % OG_RECORD_KIND_COUNT, detail};
    if (head & HAS_TASK)
        record->task = unpacker->name = og_take_difference(&at, unpacker->name);
    if (head & HAS_OTHER)
        record->other = unpacker->name = og_take_difference(&at, unpacker->name);
    if (!(head & HAS_SITE))
        return at;
    const uint8_t slot = *at++;
    const bool is_new = *at++;
    if (is_new) {
        unpacker->sites[slot] = unpack_site(unpacker, at);
        at += sizeof(og_site);
    }
    record->site = unpacker->sites[slot];
    return at;
}

void og_unpacker_free(og_unpacker *unpacker)
{
    og_id_map_free(&unpacker->copied_strings);
}
