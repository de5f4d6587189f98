/* Letters among analysers, which travel in batches.
 *
 *     og_post(&mail, analyser, &letter, sizeof letter);
 *     og_deliver(&mail, false);
 *     while (og_next_letter(&mail, &letter, sizeof letter))
 */
#pragma once

#include "base/analysers.h"

typedef struct {
    const og_analysers *analysers;
    og_bytes *out, *in; /* by analyser */
    uint32_t sender;    /* of the letter that was read last */
    size_t read;        /* of its batch */
} og_mail;

og_mail og_mail_new(const og_analysers *analysers);
void og_mail_free(og_mail *mail);

/* All analysers call it. Returns whether any has posted a letter, or has more to do. */
bool og_deliver(og_mail *mail, bool has_more_to_do);
/* The same where each has said with og_expect what it gets. It waits for no others. */
void og_deliver_expected(og_mail *mail);

static inline void og_post(og_mail *mail, uint32_t analyser, const void *letter, size_t size)
{
    memcpy(og_bytes_end(&mail->out[analyser], size), letter, size);
    mail->out[analyser].count += size;
}

/* Only once the last delivery is read to its end. */
static inline void og_expect(og_mail *mail, uint32_t analyser, size_t size)
{
    og_bytes_end(&mail->in[analyser], size);
    mail->in[analyser].count += size;
}

/* They come by sender, and as that has posted them. False after the last. */
static inline bool og_next_letter(og_mail *mail, void *letter, size_t size)
{
    for (; mail->sender < og_analyser_count(mail->analysers); mail->sender++) {
        og_bytes *batch = &mail->in[mail->sender];
        if (mail->read < batch->count) {
            memcpy(letter, batch->items + mail->read, size);
            mail->read += size;
            return true;
        }
        mail->read = batch->count = 0;
    }
    return false;
}
