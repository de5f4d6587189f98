#include "analysis/scaling/trend.h"

#include <math.h>

typedef enum {
    NOTHING,
    DIVIDED,
    AMONG_WORKERS, /* all but a master */
    CONSTANT,
    SURFACE,
    LOGARITHM,
    LINEAR, /* for each core but one */
    PROPORTIONAL,
    SATURATING,
    IN_PIECES, /* that are equal, and cannot be divided */
    UNEVEN,    /* what the slowest has beyond the mean nears a limit, as in a triangular loop */
} term;

static double value_of(term kind, double cores, double pieces)
{
    const double values[] = {[NOTHING] = 0,
                             [DIVIDED] = 1 / cores,
                             [AMONG_WORKERS] = 1 / fmax(cores - 1, 1),
                             [CONSTANT] = 1,
                             [SURFACE] = 1 / sqrt(cores),
                             [LOGARITHM] = log2(cores),
                             [LINEAR] = cores - 1,
                             [PROPORTIONAL] = cores,
                             [SATURATING] = -1 / cores,
                             [IN_PIECES] = ceil(pieces / cores),
                             [UNEVEN] = -1 / (cores * cores)};
    return values[kind];
}

/* A time is a * first + b * second, where b is never negative. */
typedef struct {
    term first, second;
    /* The usual laws are preferred unless another fits better by this many times the noise. */
    double handicap;
    double pieces;
} law;

static const law laws[] = {
    {DIVIDED, CONSTANT, .handicap = 0},         {CONSTANT, NOTHING, .handicap = 0},
    {AMONG_WORKERS, CONSTANT, .handicap = 0.5}, {CONSTANT, LOGARITHM, .handicap = 0.5},
    {CONSTANT, LINEAR, .handicap = 0.55},       {CONSTANT, SATURATING, .handicap = 0.55},
    {DIVIDED, UNEVEN, .handicap = 0.55},        {DIVIDED, LOGARITHM, .handicap = 0.6},
    {DIVIDED, LINEAR, .handicap = 0.6},         {DIVIDED, PROPORTIONAL, .handicap = 0.6},
    {DIVIDED, SURFACE, .handicap = 0.6},
};

enum {
    MAX_POINTS = 5, /* smaller runs tell little about larger ones */
    MAX_PIECES = 128
};

/* The table's, and then one for each number of pieces, such as the iterations of an unseen loop. */
static law law_at(size_t index)
{
    if (index < OG_COUNT(laws))
        return laws[index];
    const size_t pieces = index - OG_COUNT(laws) + 1;
    return (law){IN_PIECES, NOTHING, 0.45, (double)pieces};
}

typedef struct {
    og_point each[MAX_POINTS];
    size_t count;
    bool may_be_lumpy;
} points;

typedef struct {
    law law;
    double a, b;
    double misfit; /* the greatest error at a point, over its noise */
} curve;

static double curve_at(const curve *self, double cores)
{
    return self->a * value_of(self->law.first, cores, self->law.pieces) +
           self->b * value_of(self->law.second, cores, 0);
}

/* By weighted least squares. */
static curve fit(law tried, const points *known)
{
    double xx = 0, xz = 0, zz = 0, xy = 0, zy = 0;
    for (const og_point *each = known->each; each < known->each + known->count; each++) {
        const double x = value_of(tried.first, each->cores, tried.pieces) / each->noise_ns;
        const double z = value_of(tried.second, each->cores, 0) / each->noise_ns;
        xx += x * x;
        xz += x * z;
        zz += z * z;
        xy += x * each->ns / each->noise_ns;
        zy += z * each->ns / each->noise_ns;
    }
    const double determinant = xx * zz - xz * xz;
    curve found = {tried, xy / xx, 0, 0};
    if (determinant > 1e-9 * xx * zz && xx * zy > xz * xy)
        found =
            (curve){tried, (xy * zz - zy * xz) / determinant, (xx * zy - xz * xy) / determinant, 0};
    if (found.a < 0 && tried.first != CONSTANT)
        found = (curve){tried, 0, fmax(zy / zz, 0), 0};
    for (const og_point *each = known->each; each < known->each + known->count; each++)
        found.misfit =
            fmax(found.misfit, fabs(curve_at(&found, each->cores) - each->ns) / each->noise_ns);
    return found;
}

/* Nearly any law fits two points. They tell no number of pieces, and a time that cores divide must
 * fall. A master is supposed only where the usual law fails. */
static bool is_plausible(law tried, const points *known)
{
    const og_point *first = known->each;
    const bool falls = first[1].ns < first->ns - first->noise_ns - first[1].noise_ns;
    if (tried.first == AMONG_WORKERS)
        return fit(laws[0], known).misfit > 1;
    return known->count > 2 || tried.first == CONSTANT || tried.second == CONSTANT ||
           (falls && !tried.pieces);
}

static curve fit_best(const points *known)
{
    curve best = fit(laws[0], known);
    for (size_t i = 1; i < OG_COUNT(laws) + (known->may_be_lumpy ? MAX_PIECES : 0); i++) {
        const curve other = fit(law_at(i), known);
        if (other.misfit + other.law.handicap < best.misfit + best.law.handicap &&
            is_plausible(other.law, known))
            best = other;
    }
    return best;
}

static double extend(const curve *self, const points *known, double cores)
{
    const og_point *last = &known->each[known->count - 1];
    const double fitted = curve_at(self, last->cores);
    return fitted > 0 ? fmax(curve_at(self, cores), 0) * last->ns / fitted : last->ns;
}

static void widen(og_estimate *estimate, double ns)
{
    estimate->ns[OG_AT_BEST] = fmin(estimate->ns[OG_AT_BEST], ns);
    estimate->ns[OG_AT_WORST] = fmax(estimate->ns[OG_AT_WORST], ns);
}

static void drop_first(points *known)
{
    known->count--;
    for (size_t i = 0; i < known->count; i++)
        known->each[i] = known->each[i + 1];
}

/* For a last time that no trend leads up to: it has come out of nothing, or faster than any law
 * grows. Returns whether that is so. */
static bool guess_without_trend(og_estimate *found, const points *known, double cores,
                                og_hints hints)
{
    const og_point *last = &known->each[known->count - 1];
    const og_point *before = last - (known->count > 1);
    const bool is_new =
        known->count == 1 || (before->ns < before->noise_ns && last->ns > 2 * before->ns);
    if (!is_new && last->ns <= before->ns * pow(last->cores / before->cores, 3))
        return false;
    const double ns = last->ns * (is_new ? hints.lone_factor : 1);
    *found = (og_estimate){{ns, ns, ns}};
    widen(found, last->ns * last->cores / cores);
    widen(found, last->ns * (is_new ? 1 : cores / last->cores));
    return true;
}

og_estimate og_extrapolate(const og_point *all, size_t count, double cores, og_hints hints)
{
    points known = {.count = OG_MIN(count, (size_t)MAX_POINTS), hints.may_be_lumpy};
    for (size_t i = 0; i < known.count; i++)
        known.each[i] = all[count - known.count + i];
    /* Small runs may be unlike the others: one rank sends nothing, and one thread fights nobody. */
    while (known.count > 2 && fit_best(&known).misfit > 1)
        drop_first(&known);
    const og_point last = all[count - 1];
    og_estimate found;
    if (guess_without_trend(&found, &known, cores, hints))
        return found;
    const curve best = fit_best(&known);
    const double likely = extend(&best, &known, cores);
    found = (og_estimate){{likely, likely, likely}};
    for (size_t i = 0; i < OG_COUNT(laws); i++) {
        const curve other = fit(laws[i], &known);
        if (other.misfit <= 1 && is_plausible(other.law, &known))
            widen(&found, extend(&other, &known, cores));
    }
    for (int sign = -1; sign <= 1; sign += 2) {
        known.each[known.count - 1].ns = fmax(last.ns + sign * last.noise_ns, 0);
        const curve moved = fit(best.law, &known);
        widen(&found, extend(&moved, &known, cores));
    }
    return found;
}
