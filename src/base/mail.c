#include "base/mail.h"

/* A batch that is larger is freed once it has gone. */
enum {
    MAX_BYTES_KEPT = 1 << 16
};

og_mail og_mail_new(const og_analysers *analysers)
{
    const uint32_t count = og_analyser_count(analysers);
    return (og_mail){analysers, og_alloc(count, sizeof(og_bytes)),
                     og_alloc(count, sizeof(og_bytes)), .sender = count};
}

void og_mail_free(og_mail *mail)
{
    for (uint32_t i = 0; i < og_analyser_count(mail->analysers); i++) {
        free(mail->out[i].items);
        free(mail->in[i].items);
    }
    free(mail->out);
    free(mail->in);
}

void og_deliver_expected(og_mail *mail)
{
    const uint32_t own = og_own_number(mail->analysers);
    const og_bytes to_itself = mail->out[own];
    mail->out[own] = mail->in[own];
    mail->out[own].count = mail->in[own].count = 0;
    if (mail->analysers)
        mail->analysers->swap(mail->analysers, mail->out, mail->in);
    mail->in[own] = to_itself;
    for (uint32_t i = 0; i < og_analyser_count(mail->analysers); i++) {
        mail->out[i].count = 0;
        if (mail->out[i].capacity > MAX_BYTES_KEPT) {
            free(mail->out[i].items);
            mail->out[i] = (og_bytes){0};
        }
    }
    mail->sender = 0;
    mail->read = 0;
}

/* Whether the sender goes on is told in the lowest bit of each size. */
bool og_deliver(og_mail *mail, bool has_more_to_do)
{
    const uint32_t count = og_analyser_count(mail->analysers);
    bool goes_on = has_more_to_do;
    for (uint32_t i = 0; i < count; i++)
        goes_on |= mail->out[i].count > 0;
    uint64_t *sizes = og_alloc(count, sizeof *sizes);
    for (uint32_t i = 0; i < count; i++)
        sizes[i] = 2 * mail->out[i].count + goes_on;
    if (mail->analysers)
        mail->analysers->transpose(mail->analysers, sizes);
    for (uint32_t i = 0; i < count; i++) {
        goes_on |= sizes[i] % 2;
        if (sizes[i] / 2 && i != og_own_number(mail->analysers))
            og_expect(mail, i, sizes[i] / 2);
    }
    free(sizes);
    if (goes_on)
        og_deliver_expected(mail);
    return goes_on;
}
