/* gfortran gives a call through a generic interface, as in MPI's modules, the line of the enclosing
 * block. The call's own line can often be found in the source file. */
#pragma once

#include "journal/places.h"

/* Corrects each place whose call is found without doubt. `places` has one for each site. */
void og_correct_fortran_lines(const og_journal *journal, og_place *places);
