#include "base/callback_guard.h"

bool og_guards_callbacks;
_Thread_local jmp_buf *og_callback_exit;
