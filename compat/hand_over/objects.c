#include "objects.h"

#include <gnu/lib-names.h>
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

/* The loader has made some of these addresses absolute, and others not. */
static void *in_memory(const struct link_map *object, uintptr_t address)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (void *)(address && address < object->l_addr ? address + object->l_addr : address);
}

static const void *dynamic_table(const struct link_map *object, int tag)
{
    return in_memory(object, dynamic_value(object, tag));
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

static const Elf64_Sym *if_defines(const struct link_map *object, size_t index, const char *name)
{
    const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
    return symbols && symbols[index].st_shndx != SHN_UNDEF &&
                   is_same(text_at(object, symbols[index].st_name), name)
               ? &symbols[index]
               : NULL;
}

/*
 * A GNU hash table has a header, a Bloom filter, each bucket's first symbol, and each symbol's
 * hash, whose lowest bit is set for the last of its bucket.
 */
static const Elf64_Sym *look_up(const struct link_map *object, const uint32_t *table,
                                const char *name)
{
    uint32_t hash = 5381, bucket_count = table[0], first_hashed = table[1];
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2], *hashes = buckets + bucket_count;
    const Elf64_Sym *found = NULL;
    for (uint32_t i = bucket_count ? buckets[hash % bucket_count] : 0; i && !found;) {
        if ((hashes[i - first_hashed] | 1) == (hash | 1))
            found = if_defines(object, i, name);
        i = hashes[i - first_hashed] & 1 ? 0 : i + 1;
    }
    return found;
}

static const Elf64_Sym *definition(const struct link_map *object, const char *name)
{
    const uint32_t *table = dynamic_table(object, DT_GNU_HASH);
    if (table)
        return look_up(object, table, name);
    /* The older kind of table is rare. Its second word is the number of symbols. */
    table = dynamic_table(object, DT_HASH);
    const Elf64_Sym *found = NULL;
    for (size_t i = 0; table && !found && i < table[1]; i++)
        found = if_defines(object, i, name);
    return found;
}

void *libc_function(const char *name)
{
    const struct link_map *object = _r_debug.r_map;
    while (object && !is_same(object_soname(object), LIBC_SO))
        object = object->l_next;
    const Elf64_Sym *symbol = object ? definition(object, name) : NULL;
    return symbol ? in_memory(object, object->l_addr + symbol->st_value) : NULL;
}

const char *next_import(const struct link_map *object, bool with_lazy, size_t *position)
{
    bool with_calls = with_lazy || dynamic_value(object, DT_FLAGS) & DF_BIND_NOW ||
                      dynamic_value(object, DT_FLAGS_1) & DF_1_NOW;
    const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
    const Elf64_Rela *data = dynamic_table(object, DT_RELA);
    const Elf64_Rela *calls = with_calls ? dynamic_table(object, DT_JMPREL) : NULL;
    size_t data_count = data ? dynamic_value(object, DT_RELASZ) / sizeof *data : 0;
    size_t call_count = calls ? dynamic_value(object, DT_PLTRELSZ) / sizeof *calls : 0;
    /* The relative ones come first. They name no symbol, and may be millions. */
    if (!*position)
        *position = dynamic_value(object, DT_RELACOUNT);
    while (symbols && *position < data_count + call_count) {
        size_t i = (*position)++;
        uint64_t info = i < data_count ? data[i].r_info : calls[i - data_count].r_info;
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(info)];
        if (ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL &&
            (symbol->st_shndx == SHN_UNDEF || ELF64_R_TYPE(info) == COPY_RELOCATION))
            return text_at(object, symbol->st_name);
    }
    return NULL;
}

bool is_defined_elsewhere(const struct link_map *object, const char *name)
{
    for (const struct link_map *other = _r_debug.r_map; other; other = other->l_next)
        if (other != object && definition(other, name))
            return true;
    return false;
}
