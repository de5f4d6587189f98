/* The names of the static variables that depend clauses point into. Those on the stack or the heap
 * have none. */
#pragma once

#include "base/containers/id_map.h"
#include "journal/journal.h"

typedef struct {
    uint64_t address;
    uint32_t module;
    uint32_t name; /* among the names, or OG_NONE */
} og_static_address;

/* Starts zeroed. */
typedef struct {
    og_id_map numbers; /* of the addresses */
    OG_ARRAY(og_static_address) addresses;
    og_strings names; /* all different */
} og_variables;

/* 0 if the address lies in none. */
uint32_t og_module_with_variable(const og_journal *journal, uint64_t address);
void og_note_clause(og_variables *variables, const og_journal *journal, uint64_t address);
/* Once the clauses are noted, and the sites read. */
void og_name_variables(og_variables *variables, const og_journal *journal);
/* The index of the variable's name in `names`, or OG_NONE. */
uint32_t og_variable_at(const og_variables *variables, uint64_t address);
void og_variables_free(og_variables *variables);
