/* The bytes of an OTF2 file that are no events or definitions. Only for this folder's sources. */
#pragma once

/* In place of a record's type. */
enum {
    END_OF_CHUNK = 0,
    END_OF_BUFFER = 1,
    END_OF_FILE = 2,
    CHUNK_HEADER = 3,
    TIMESTAMP = 5,
    ATTRIBUTE_LIST = 6,
};

/* A chunk's header. */
enum {
    BYTE_ORDER_AT = 1,
    FIRST_EVENT_AT = 2,
    LAST_EVENT_AT = 10,
    HEADER_BYTES = 18,
};
