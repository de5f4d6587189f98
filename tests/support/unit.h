/* cmocka, and a fresh folder for each test. */
#pragma once

#include "archive.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static inline int set_up_folder(void **state)
{
    *state = make_folder();
    return 0;
}

static inline int tear_down_folder(void **state)
{
    remove_folder(*state);
    return 0;
}

/* The test finds the folder's path in *state. */
#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, set_up_folder, tear_down_folder)
