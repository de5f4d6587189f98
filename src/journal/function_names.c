#include "journal/function_names.h"

#include "base/text.h"
#include "journal/system_files.h"

#include <ctype.h>
#include <string.h>

/* Of the C++ ABI, and so in libstdc++. */
char *demangle_for_cxx(const char *symbol, char *buffer, size_t *size,
                       int *status) __asm__("__cxa_demangle");

bool og_is_outlined(const char *symbol)
{
    return strstr(symbol, "._omp_") || strstr(symbol, ".omp_") || og_starts_with(symbol, "__omp_");
}

char *og_original_symbol(const char *symbol)
{
    if (og_starts_with(symbol, "__omp_"))
        return og_copy("");
    return og_format("%.*s", (int)strcspn(symbol, "."), symbol);
}

size_t og_length_without_suffix(const char *symbol)
{
    static const char *const suffixes[] = {
        ".constprop", ".isra", ".part.",  ".cold",         ".lto_priv", ".localalias", "._omp_",
        ".omp_",      ".llvm", ".__uniq", ".specialized.", "@",         " [clone ",    NULL};
    const char *at = symbol;
    while (*at && !og_has_any_prefix(at, suffixes) &&
           !(*at == '.' && isdigit((unsigned char)at[1]) && !og_starts_with(symbol, "_ZN")))
        at++;
    return og_starts_with(symbol, "__omp_") ? 0 : (size_t)(at - symbol);
}

/* The last bracket that closes ends the parameters. */
static void cut_parameters(char *name)
{
    int depth = 0;
    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth) {
            *at = '\0';
            return;
        }
    }
}

/* The demangled name of a template starts with its return type. */
static const char *skip_result(const char *name)
{
    const char *start = name;
    int depth = 0;
    for (const char *at = name; *at && (depth || !og_starts_with(at, "operator")); at++) {
        depth += (strchr("<({", *at) != NULL) - (strchr(">)}", *at) != NULL);
        if (*at == ' ' && !depth && !og_starts_with(at, " const"))
            start = at + 1;
    }
    return start;
}

char *og_demangle(const char *symbol)
{
    int status = 0;
    char *whole = NULL;
    if (og_starts_with(symbol, "_Z"))
        whole = demangle_for_cxx(symbol, NULL, NULL, &status);
    if (!whole)
        return NULL;
    cut_parameters(whole);
    char *name = og_copy(skip_result(whole));
    free(whole);
    return name;
}
