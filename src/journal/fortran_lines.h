/* gfortran gives a call through a generic interface, as MPI's modules have them, the line of the
 * block around it. The source can often tell the call's own. */
#pragma once

#include "journal/places.h"

/* Moves each such place to its call, where that is certain. There is a place for each site. */
void og_mend_fortran_lines(const og_journal *journal, og_place *places);
