#include "analysis/scaling/trend.h"

#include <math.h>

typedef enum {
    NOTHING,
    DIVIDED,
    AMONG_WORKERS, /* all but a master */
    CONSTANT,
    SURFACE,
    LOGARITHM,
    LINEAR,
    SATURATING,
    UNEVEN, /* what the slowest has beyond the mean nears a limit, as in a triangular loop */
} term;

static double value_of(term kind, double cores)
{
    const double values[] = {
        [NOTHING] = 0,        [DIVIDED] = 1 / cores,       [AMONG_WORKERS] = 1 / fmax(cores - 1, 1),
        [CONSTANT] = 1,       [SURFACE] = 1 / sqrt(cores), [LOGARITHM] = log2(cores),
        [LINEAR] = cores - 1, [SATURATING] = -1 / cores,   [UNEVEN] = -1 / (cores * cores)};
    return values[kind];
}

/* A time is a * first + b * second, where b is never negative. */
typedef struct {
    term first, second;
    /* The usual laws are preferred unless another fits better by this many times the noise. */
    double handicap;
} law;

static const law laws[] = {
    {DIVIDED, CONSTANT, 0},     {CONSTANT, NOTHING, 0},    {AMONG_WORKERS, CONSTANT, 0.5},
    {CONSTANT, LOGARITHM, 0.5}, {CONSTANT, LINEAR, 0.55},  {CONSTANT, SATURATING, 0.55},
    {DIVIDED, UNEVEN, 0.55},    {DIVIDED, LOGARITHM, 0.6}, {DIVIDED, LINEAR, 0.6},
    {DIVIDED, SURFACE, 0.6},
};

enum {
    MAX_POINTS = 5 /* smaller runs tell little about larger ones */
};

typedef struct {
    og_point each[MAX_POINTS];
    size_t count;
} points;

typedef struct {
    const law *law;
    double a, b;
    double misfit; /* the greatest error at a point, over its noise */
} curve;

static double curve_at(const curve *self, double cores)
{
    return self->a * value_of(self->law->first, cores) +
           self->b * value_of(self->law->second, cores);
}

/* By weighted least squares. */
static curve fit(const law *tried, const points *known)
{
    double xx = 0, xz = 0, zz = 0, xy = 0, zy = 0;
    for (const og_point *each = known->each; each < known->each + known->count; each++) {
        const double x = value_of(tried->first, each->cores) / each->noise_ns;
        const double z = value_of(tried->second, each->cores) / each->noise_ns;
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
    if (found.a < 0 && tried->first != CONSTANT)
        found = (curve){tried, 0, fmax(zy / zz, 0), 0};
    for (const og_point *each = known->each; each < known->each + known->count; each++)
        found.misfit =
            fmax(found.misfit, fabs(curve_at(&found, each->cores) - each->ns) / each->noise_ns);
    return found;
}

static curve fit_best(const points *known)
{
    curve best = fit(laws, known);
    for (const law *each = laws + 1; each < laws + OG_COUNT(laws); each++) {
        const curve other = fit(each, known);
        if (other.misfit + each->handicap < best.misfit + best.law->handicap)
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

og_estimate og_extrapolate(const og_point *all, size_t count, double cores, bool is_shared)
{
    points known = {.count = OG_MIN(count, (size_t)MAX_POINTS)};
    for (size_t i = 0; i < known.count; i++)
        known.each[i] = all[count - known.count + i];
    /* Small runs may be unlike the others: one rank sends nothing, and one thread fights nobody. */
    while (known.count > 2 && fit_best(&known).misfit > 1)
        drop_first(&known);
    const og_point last = all[count - 1];
    if (known.count == 1 || known.each[known.count - 2].ns <= 0) {
        const double divided = last.ns * last.cores / cores;
        return (og_estimate){{is_shared ? divided : last.ns, divided, last.ns}};
    }
    const curve best = fit_best(&known);
    const double likely = extend(&best, &known, cores);
    og_estimate found = {{likely, likely, likely}};
    for (const law *each = laws; each < laws + OG_COUNT(laws); each++) {
        const curve other = fit(each, &known);
        if (other.misfit <= 1)
            widen(&found, extend(&other, &known, cores));
    }
    for (int sign = -1; sign <= 1; sign += 2) {
        known.each[known.count - 1].ns = fmax(last.ns + sign * last.noise_ns, 0);
        const curve moved = fit(best.law, &known);
        widen(&found, extend(&moved, &known, cores));
    }
    return found;
}
