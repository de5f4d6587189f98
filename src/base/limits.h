/* What otter-graph refuses to read. docs/validate.md states the same figures. */
#pragma once

#define OG_MAX_STRING_BYTES 1048576U
#define OG_MAX_LOCATIONS 1000000U
#define OG_MAX_DEFINITIONS 2000000000U
#define OG_MAX_TASKS 200000000U
/* A record makes at most three nodes, which are numbered in 32 bits. */
#define OG_MAX_RECORDS 1000000000U
/* Sorting may double it, and it is addressed in 32 bits, by units of four bytes. */
#define OG_MAX_HISTORY_BYTES 8000000000U
#define OG_MAX_UNPACKED_BYTES (256ULL << 30)
#define OG_MAX_UNPACKED_FILES 2100000U
