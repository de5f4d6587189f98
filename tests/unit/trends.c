/* Times that follow a known law on 1, 2 and 4 cores must be extended along it. */
#include "analysis/scaling/trend.h"
#include "program.h"
#include "unit.h"

#include <math.h>

typedef double law(double cores);

static double perfect(double cores)
{
    return 1000 / cores;
}

static double amdahl(double cores)
{
    return 100 + 1000 / cores;
}

static double gathering(double cores)
{
    return 1000 / cores + 8 * cores;
}

static double reduction(double cores)
{
    return 1000 / cores + 50 * log2(cores);
}

static double triangular(double cores)
{
    return 1000 * (2 * cores - 1) / (cores * cores);
}

static double workers(double cores)
{
    return cores > 1 ? 1000 / (cores - 1) : 0;
}

static double thirty_iterations(double cores)
{
    return 25 * ceil(30 / cores);
}

static double for_each_other_rank(double cores)
{
    return 20 * (cores - 1);
}

/* Each point is off by up to `error`, which is a share of it. */
static og_estimate extend_to_32(law *time_on, double error, dice *random)
{
    og_point points[3];
    for (size_t i = 0; i < OG_COUNT(points); i++) {
        const double ns = time_on(1 << i);
        const double off = error * ((double)roll(random, 201) / 100 - 1);
        points[i] = (og_point){1 << i, ns * (1 + off), fmax(2 * error, 0.003) * ns + 0.1};
    }
    return og_extrapolate(points, OG_COUNT(points), 32, (og_hints){1, true});
}

static void exact_times_are_extended_along_their_law(void **state)
{
    (void)state;
    law *const laws[] = {perfect,    amdahl,  gathering,         reduction,
                         triangular, workers, thirty_iterations, for_each_other_rank};
    for (size_t i = 0; i < OG_COUNT(laws); i++) {
        const og_estimate found = extend_to_32(laws[i], 0, &(dice){0});
        if (fabs(found.ns[OG_LIKELY] / laws[i](32) - 1) > 0.1)
            fail_msg("law %zu gives %g, and not %g", i, found.ns[OG_LIKELY], laws[i](32));
    }
}

static void the_range_holds_the_truth_in_spite_of_noise(void **state)
{
    (void)state;
    law *const laws[] = {amdahl, gathering, for_each_other_rank};
    for (uint64_t seed = 0; seed < 300; seed++) {
        law *time_on = laws[seed % OG_COUNT(laws)];
        const og_estimate found = extend_to_32(time_on, 0.005, &(dice){seed});
        assert_true(found.ns[OG_AT_BEST] <= time_on(32) && time_on(32) <= found.ns[OG_AT_WORST]);
    }
}

static void a_time_out_of_nothing_is_no_trend(void **state)
{
    (void)state;
    const og_point points[] = {{1, 0, 1}, {2, 0.5, 1}, {4, 7, 1}};
    const og_estimate found = og_extrapolate(points, 3, 32, (og_hints){.lone_factor = 1});
    assert_float_equal(found.ns[OG_LIKELY], 7, 1e-6);
}

static void a_time_that_explodes_is_not_promised_to_fall(void **state)
{
    (void)state;
    const og_point points[] = {{1, 100, 4}, {2, 1500, 60}};
    assert_true(og_extrapolate(points, 2, 32, (og_hints){.lone_factor = 0.1}).ns[OG_LIKELY] >=
                1500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_times_are_extended_along_their_law),
        cmocka_unit_test(the_range_holds_the_truth_in_spite_of_noise),
        cmocka_unit_test(a_time_out_of_nothing_is_no_trend),
        cmocka_unit_test(a_time_that_explodes_is_not_promised_to_fall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
