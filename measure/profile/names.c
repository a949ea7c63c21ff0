#include "profile/names.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "cli/message.h"
#include "support/text.h"

/* Only these, since Go and assemblers have dots in ordinary names. */
static const char *const suffixes[] = {
    "._omp_fn.",   "._omp_cpyfn.", ".omp_outlined", ".extracted", ".DIR.OMP.",
    ".constprop.", ".isra.",       ".part.",        ".cold",      ".lto_priv.",
    ".llvm.",      ".localalias",  ".__uniq.",      "@",
};

static void cut_suffixes(char *name)
{
    for (size_t i = 0; i < LENGTH(suffixes); i++) {
        char *found = strstr(name + 1, suffixes[i]);
        size_t length = strlen(suffixes[i]);
        if (found && !(isalpha(suffixes[i][length - 1]) && isalpha((unsigned char)found[length])))
            *found = '\0';
    }
}

typedef char *demangler(const char *name, char *buffer, size_t *size, int *status);

/* Where a C++ program runs, there is a C++ library. */
static char *demangle(const char *name)
{
    static const char *const libraries[] = {"libstdc++.so.6", "libc++abi.so.1"};
    static demangler *function;
    static size_t tried;
    while (!function && tried < LENGTH(libraries)) {
        void *library = dlopen(libraries[tried++], RTLD_LAZY | RTLD_LOCAL);
        function = library ? (demangler *)dlsym(library, "__cxa_demangle") : NULL;
    }
    int status;
    return function ? function(name, NULL, NULL, &status) : NULL;
}

static void cut_parameters(char *name)
{
    char *at = strrchr(name, ')');
    if (!at || strpbrk(at, ":>}"))
        return;
    for (int depth = 0; at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth) {
            *at = '\0';
            return;
        }
    }
}

/* Only a template's name has a return type before it. */
static const char *without_return_type(const char *name)
{
    const char *start = name;
    int depth = 0;
    for (const char *at = name; text_ends_with(name, ">") && *at; at++) {
        if (!depth && text_starts_with(at, "operator"))
            break;
        depth += (strchr("<({[", *at) != NULL) - (strchr(">)}]", *at) != NULL);
        if (!depth && *at == ' ' && !text_starts_with(at, " const::"))
            start = at + 1;
    }
    return start;
}

/* How gfortran, Intel's compilers and Flang spell a procedure of a module. */
static const struct {
    const char *prefix, *middle, *suffix;
} module_forms[] = {{"__", "_MOD_", ""}, {"", "_mp_", "_"}, {"_QM", "P", ""}};

static const char *fortran_name(struct arena *arena, const char *name)
{
    for (size_t i = 0; i < LENGTH(module_forms); i++) {
        if (!text_starts_with(name, module_forms[i].prefix) ||
            !text_ends_with(name, module_forms[i].suffix))
            continue;
        const char *module = name + strlen(module_forms[i].prefix);
        const char *middle = strstr(module, module_forms[i].middle);
        const char *procedure = middle ? middle + strlen(module_forms[i].middle) : "";
        int length = (int)growth(strlen(module_forms[i].suffix), strlen(procedure));
        if (length && middle > module)
            return allocated(arena_printf(arena, "%.*s::%.*s", (int)(middle - module), module,
                                          length, procedure));
    }
    return name;
}

const char *source_name(struct arena *arena, const char *symbol)
{
    char *name = allocated(arena_strdup(arena, symbol));
    if (!*name)
        return name;
    cut_suffixes(name);
    char *demangled = text_starts_with(name, "_Z") ? demangle(name) : NULL;
    if (!demangled)
        return fortran_name(arena, name);
    cut_parameters(demangled);
    name = allocated(arena_strdup(arena, without_return_type(demangled)));
    free(demangled);
    return name;
}
