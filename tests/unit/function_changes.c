/* How diff matches the functions of two runs. */
#include "advice/function_changes.h"
#include "unit.h"

typedef struct {
    const char *name, *module;
    uint64_t samples;
} function;

typedef struct {
    og_names names;
    og_profile profile;
} run;

/* Each run has two functions. */
static void fill(run *self, const function functions[2])
{
    self->profile.own = og_alloc(2, sizeof *self->profile.own);
    for (size_t i = 0; i < 2; i++) {
        og_site site = OG_NO_SITE;
        site.label = og_string_intern(&self->names, functions[i].name);
        site.function = og_string_intern(&self->names, functions[i].module);
        og_intern_frame(&self->profile.tree,
                        (og_stack_frame){OG_NONE, og_site_intern(&self->names, site), OG_NONE});
        self->profile.own[i] = (og_cost){functions[i].samples, .ns = functions[i].samples * 1000};
        og_add_cost(&self->profile.whole, &self->profile.own[i]);
    }
}

static void assert_changes(const function old[2], const function new[2], const char *expected)
{
    run runs[2] = {0};
    fill(&runs[0], old);
    fill(&runs[1], new);
    const og_function_changes changes =
        og_compare_functions((const og_profile *[]){&runs[0].profile, &runs[1].profile},
                             (const og_names *[]){&runs[0].names, &runs[1].names});
    og_writer found = {0};
    OG_EACH (each, changes)
        og_put_format(&found, "%c%s(%s) ", "+-="[each->trend], each -> name,
                      each -> needs_module ? each -> modules[1] : "");
    assert_string_equal(og_writer_text(&found), expected);
    og_writer_finish(&found);
    free(changes.items);
    for (size_t i = 0; i < 2; i++) {
        og_profile_free(&runs[i].profile);
        og_names_free(&runs[i].names);
    }
}

static void a_renamed_program_keeps_its_functions(void **state)
{
    (void)state;
    assert_changes((function[]){{"f", "old", 500}, {"g", "old", 500}},
                   (function[]){{"f", "new", 500}, {"g", "new", 900}}, "+g() =f() ");
}

static void modules_tell_namesakes_apart(void **state)
{
    (void)state;
    assert_changes((function[]){{"f", "a.so", 100}, {"f", "b.so", 900}},
                   (function[]){{"f", "b.so", 100}, {"f", "a.so", 900}}, "+f(a.so) -f(b.so) ");
}

static void namesakes_are_summed_if_their_modules_differ_between_runs(void **state)
{
    (void)state;
    assert_changes((function[]){{"f", "old", 500}, {"f", "b.so", 500}},
                   (function[]){{"f", "new", 500}, {"f", "b.so", 500}}, "=f() ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_renamed_program_keeps_its_functions),
        cmocka_unit_test(modules_tell_namesakes_apart),
        cmocka_unit_test(namesakes_are_summed_if_their_modules_differ_between_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
