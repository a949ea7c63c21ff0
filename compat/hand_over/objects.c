#include "objects.h"

#include <alloca.h>
#include <stdint.h>

#ifdef __aarch64__
#define COPY_RELOCATION R_AARCH64_COPY
#else
#define COPY_RELOCATION R_X86_64_COPY
#endif

size_t length_of(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

const char *after_prefix(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return *prefix ? NULL : text;
}

static bool is_same(const char *first, const char *second)
{
    const char *rest = after_prefix(first, second);
    return rest && !*rest;
}

static uintptr_t dynamic_value(const struct link_map *object, int tag)
{
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

void *pointer_to(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/*
 * The loader has made these addresses absolute, unless it could not write there. The comparison is
 * signed: an object may lie below its link address, and some kernels link the vDSO at the very top.
 */
static const void *dynamic_table(const struct link_map *object, int tag)
{
    uintptr_t address = dynamic_value(object, tag);
    bool is_relative = address && (intptr_t)address < (intptr_t)object->l_addr;
    return pointer_to(is_relative ? address + object->l_addr : address);
}

static const char *text_at(const struct link_map *object, size_t offset)
{
    const char *texts = dynamic_table(object, DT_STRTAB);
    return texts ? texts + offset : "";
}

const struct link_map *own_object(void)
{
    const struct link_map *object = _r_debug.r_map;
    while (object && object->l_ld != _DYNAMIC)
        object = object->l_next;
    return object;
}

const char *object_soname(const struct link_map *object)
{
    return text_at(object, dynamic_value(object, DT_SONAME));
}

bool object_needs(const struct link_map *object, const char *soname)
{
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && is_same(text_at(object, entry->d_un.d_val), soname))
            return true;
    return false;
}

/* What an object defines. It has one kind of hash table at least, unless it has no symbols. */
struct exports {
    const Elf64_Sym *symbols;
    const char *texts;
    const uint32_t *gnu_table, *sysv_table;
};

static struct exports exports_of(const struct link_map *object)
{
    return (struct exports){dynamic_table(object, DT_SYMTAB), text_at(object, 0),
                            dynamic_table(object, DT_GNU_HASH), dynamic_table(object, DT_HASH)};
}

struct hashed_name {
    const char *text;
    uint32_t gnu_hash, sysv_hash;
};

static struct hashed_name hashed(const char *text)
{
    uint32_t gnu = 5381, sysv = 0;
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++) {
        gnu = gnu * 33 + *letter;
        sysv = sysv * 16 + *letter;
        sysv = (sysv ^ (sysv >> 24 & 0xf0)) & 0xfffffff;
    }
    return (struct hashed_name){text, gnu, sysv};
}

static bool defines_at(const struct exports *exports, size_t index, const char *name)
{
    const Elf64_Sym *symbol = &exports->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && is_same(exports->texts + symbol->st_name, name);
}

/*
 * The table has a header, a Bloom filter, each bucket's first symbol, and each symbol's hash, whose
 * lowest bit is set for the last of its bucket.
 */
static uint32_t look_up_gnu(const struct exports *exports, const struct hashed_name *name)
{
    const uint32_t *table = exports->gnu_table, hash = name->gnu_hash;
    uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
    const uint64_t *filter = (const uint64_t *)(table + 4);
    if (!bucket_count || !(filter[hash / 64 & (filter_words - 1)] >> hash % 64 & 1))
        return 0;
    const uint32_t *buckets = (const uint32_t *)(filter + filter_words);
    const uint32_t *hashes = buckets + bucket_count;
    uint32_t i = buckets[hash % bucket_count];
    while (i &&
           !((hashes[i - first_hashed] | 1) == (hash | 1) && defines_at(exports, i, name->text)))
        i = hashes[i - first_hashed] & 1 ? 0 : i + 1;
    return i;
}

/* The table has two counts, each bucket's first symbol, and each symbol's next. */
static uint32_t look_up_sysv(const struct exports *exports, const struct hashed_name *name)
{
    uint32_t bucket_count = exports->sysv_table[0];
    const uint32_t *buckets = exports->sysv_table + 2, *next = buckets + bucket_count;
    uint32_t i = bucket_count ? buckets[name->sysv_hash % bucket_count] : 0;
    while (i && !defines_at(exports, i, name->text))
        i = next[i];
    return i;
}

/* The index of the symbol, or 0. */
static uint32_t look_up(const struct exports *exports, const struct hashed_name *name)
{
    return !exports->symbols     ? 0
           : exports->gnu_table  ? look_up_gnu(exports, name)
           : exports->sysv_table ? look_up_sysv(exports, name)
                                 : 0;
}

void *symbol_in(const char *soname, const char *name)
{
    const struct link_map *object = _r_debug.r_map;
    while (object && !is_same(object_soname(object), soname))
        object = object->l_next;
    if (!object)
        return NULL;
    struct exports exports = exports_of(object);
    struct hashed_name sought = hashed(name);
    uint32_t index = look_up(&exports, &sought);
    return index ? pointer_to(object->l_addr + exports.symbols[index].st_value) : NULL;
}

/* An object's relocations: those of data, and then those of calls. */
struct imports {
    const Elf64_Sym *symbols;
    const char *texts;
    const Elf64_Rela *data, *calls;
    size_t data_count, count;
};

static struct imports imports_of(const struct link_map *object, bool with_lazy)
{
    bool with_calls = with_lazy || dynamic_value(object, DT_FLAGS) & DF_BIND_NOW ||
                      dynamic_value(object, DT_FLAGS_1) & DF_1_NOW;
    const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
    const Elf64_Rela *data = dynamic_table(object, DT_RELA);
    const Elf64_Rela *calls = with_calls ? dynamic_table(object, DT_JMPREL) : NULL;
    size_t data_count = data ? dynamic_value(object, DT_RELASZ) / sizeof *data : 0;
    size_t count = data_count + (calls ? dynamic_value(object, DT_PLTRELSZ) / sizeof *calls : 0);
    return (struct imports){symbols, text_at(object, 0), data,
                            calls,   data_count,         symbols ? count : 0};
}

static const Elf64_Rela *relocation_at(const struct imports *imports, size_t index)
{
    return index < imports->data_count ? &imports->data[index]
                                       : &imports->calls[index - imports->data_count];
}

void **next_own_call(const struct link_map *object, const char *prefix, size_t *position,
                     void **function)
{
    struct imports imports = imports_of(object, true);
    while (*position < imports.count) {
        const Elf64_Rela *relocation = relocation_at(&imports, (*position)++);
        const Elf64_Sym *symbol = &imports.symbols[ELF64_R_SYM(relocation->r_info)];
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            after_prefix(imports.texts + symbol->st_name, prefix)) {
            *function = pointer_to(object->l_addr + symbol->st_value);
            return pointer_to(object->l_addr + relocation->r_offset);
        }
    }
    return NULL;
}

static const char *next_import(const struct imports *imports, name_filter *matters,
                               size_t *position)
{
    while (*position < imports->count) {
        uint64_t info = relocation_at(imports, (*position)++)->r_info;
        const Elf64_Sym *symbol = &imports->symbols[ELF64_R_SYM(info)];
        if (ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL &&
            (symbol->st_shndx == SHN_UNDEF || ELF64_R_TYPE(info) == COPY_RELOCATION) &&
            (!matters || matters(imports->texts + symbol->st_name)))
            return imports->texts + symbol->st_name;
    }
    return NULL;
}

const char *first_import(const struct link_map *object, name_filter *matters)
{
    struct imports imports = imports_of(object, true);
    size_t position = dynamic_value(object, DT_RELACOUNT);
    return next_import(&imports, matters, &position);
}

/* Moves the one that has it to the front, since most names come from a few libraries. */
static bool is_defined_by_any(struct exports *others, size_t count, const char *name)
{
    struct hashed_name sought = hashed(name);
    for (size_t i = 0; i < count; i++) {
        if (!look_up(&others[i], &sought))
            continue;
        for (; i; i--) {
            struct exports before = others[i - 1];
            others[i - 1] = others[i];
            others[i] = before;
        }
        return true;
    }
    return false;
}

const char *next_unresolved(const struct link_map *object, const struct link_map *last,
                            bool with_lazy, name_filter *matters, size_t *position)
{
    struct imports imports = imports_of(object, with_lazy);
    /* The relative ones come first. They name no symbol, and may be millions. */
    if (!*position)
        *position = dynamic_value(object, DT_RELACOUNT);
    const char *name = next_import(&imports, matters, position);
    if (!name)
        return NULL;
    size_t room = 1, count = 0;
    const struct link_map *other;
    for (other = _r_debug.r_map; other != last; other = other->l_next)
        room++;
    struct exports *others = alloca(room * sizeof *others);
    for (other = _r_debug.r_map; room--; other = other->l_next)
        if (other != object)
            others[count++] = exports_of(other);
    while (name && is_defined_by_any(others, count, name))
        name = next_import(&imports, matters, position);
    return name;
}
