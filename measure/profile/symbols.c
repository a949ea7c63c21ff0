#include "profile/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/message.h"
#include "profile/names.h"
#include "profile/references.h"
#include "support/text.h"

struct symbol {
    uint64_t start, size;
    const char *name;
    size_t rank; /* of several at one address, the lowest is taken */
};

struct symbol_table {
    struct symbol *symbols; /* by start */
    size_t count;
    /* The unwinder's index has the start of each function, also in a stripped binary. */
    const struct index_entry {
        int32_t start, description;
    } * index;
    size_t index_count;
    uint64_t index_base;
};

static void add_symbol(struct binary *binary, struct symbol symbol)
{
    or_die(ARENA_PUSH(&binary->arena, binary->symbols->symbols, binary->symbols->count, symbol));
}

/* Of malloc and __libc_malloc, users know the first. */
static void add_elf_symbol(struct binary *binary, const GElf_Sym *symbol, const char *name)
{
    unsigned type = GELF_ST_TYPE(symbol->st_info), binding = GELF_ST_BIND(symbol->st_info);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol->st_shndx == SHN_UNDEF || !name ||
        !*name)
        return;
    size_t rank = (!symbol->st_size << 8) + (MIN(strspn(name, "_"), 7) << 2) +
                  (binding == STB_GLOBAL ? 0
                   : binding == STB_WEAK ? 1
                                         : 2);
    add_symbol(binary, (struct symbol){symbol->st_value, symbol->st_size, name, rank});
}

static bool add_sections(struct binary *binary, Elf *elf, uint32_t type)
{
    size_t before = binary->symbols->count;
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; elf && (section = libdw.elf_nextscn(elf, section));) {
        if (!libdw.gelf_getshdr(section, &header) || header.sh_type != type)
            continue;
        Elf_Data *data = libdw.elf_getdata(section, NULL);
        for (int i = 0; data && libdw.gelf_getsym(data, i, &symbol); i++)
            add_elf_symbol(binary, &symbol, libdw.elf_strptr(elf, header.sh_link, symbol.st_name));
    }
    return binary->symbols->count > before;
}

/* For a binary without sections. Linkers put the names or the versions behind the symbols. */
static void add_exported(struct binary *binary)
{
    const GElf_Phdr *segment = binary_segment(binary, PT_DYNAMIC);
    Elf_Data *data = segment ? libdw.elf_getdata_rawchunk(binary->elf, (int64_t)segment->p_offset,
                                                          segment->p_filesz, ELF_T_BYTE)
                             : NULL;
    uint64_t values[DT_NUM] = {0}, versions = 0;
    for (size_t i = 0; data && i < data->d_size / sizeof(Elf64_Dyn); i++) {
        const Elf64_Dyn *entry = (const Elf64_Dyn *)data->d_buf + i;
        if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
            values[entry->d_tag] = entry->d_un.d_val;
        versions = entry->d_tag == DT_VERSYM ? entry->d_un.d_val : versions;
    }
    uint64_t end =
        versions > values[DT_SYMTAB] ? MIN(versions, values[DT_STRTAB]) : values[DT_STRTAB];
    size_t size = growth(values[DT_SYMTAB], end), name_bytes = values[DT_STRSZ];
    if (!size || !name_bytes || values[DT_SYMENT] != sizeof(Elf64_Sym))
        return;
    const Elf64_Sym *symbols = (const Elf64_Sym *)binary_bytes(binary, values[DT_SYMTAB], &size);
    const char *names = (const char *)binary_bytes(binary, values[DT_STRTAB], &name_bytes);
    for (size_t i = 0; symbols && names && !names[name_bytes - 1] && i < size / sizeof *symbols;
         i++)
        if (symbols[i].st_name < name_bytes)
            add_elf_symbol(binary, &symbols[i], names + symbols[i].st_name);
}

/* The stubs through which it calls other libraries have no symbols. */
static void add_stubs(struct binary *binary)
{
    size_t names;
    GElf_Shdr header;
    if (libdw.elf_getshdrstrndx(binary->elf, &names) < 0)
        return;
    for (Elf_Scn *section = NULL; (section = libdw.elf_nextscn(binary->elf, section));) {
        const char *name = libdw.gelf_getshdr(section, &header)
                               ? libdw.elf_strptr(binary->elf, names, header.sh_name)
                               : NULL;
        if (name && text_starts_with(name, ".plt"))
            add_symbol(binary, (struct symbol){header.sh_addr, header.sh_size,
                                               .name = allocated(arena_printf(
                                                   &binary->arena, "[PLT of %s]", binary->name))});
    }
}

/* .eh_frame_hdr, as all linkers write it: a count, and pairs of offsets from its own start. */
static void find_index(struct binary *binary)
{
    static const unsigned char usual_head[] = {1, 0x1b, 0x03, 0x3b};
    enum { HEAD_BYTES = 12 };
    struct symbol_table *table = binary->symbols;
    const GElf_Phdr *segment = binary_segment(binary, PT_GNU_EH_FRAME);
    size_t size = segment ? segment->p_filesz : 0;
    const unsigned char *bytes = size ? binary_bytes(binary, segment->p_vaddr, &size) : NULL;
    if (!bytes || size < HEAD_BYTES || memcmp(bytes, usual_head, sizeof usual_head) != 0)
        return;
    uint32_t count;
    memcpy(&count, bytes + HEAD_BYTES - sizeof count, sizeof count);
    table->index = (const struct index_entry *)(bytes + HEAD_BYTES);
    table->index_count = MIN(count, (size - HEAD_BYTES) / sizeof *table->index);
    table->index_base = segment->p_vaddr;
}

/* Anyone may write to /tmp, and an earlier process of that number may have left its map there. */
static bool is_map_to_trust(FILE *file, const struct binary *binary)
{
    struct stat status;
    return fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
           (status.st_uid == geteuid() || status.st_uid == binary->file.st_uid) &&
           status.st_mtime >= binary->file.st_mtime;
}

/* A perf map has lines of "START SIZE NAME". Later code takes the place of earlier. */
static void add_generated(struct binary *binary)
{
    char path[64], *line = NULL, *name;
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)binary->generator);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    FILE *file = descriptor < 0 ? NULL : allocated(fdopen(descriptor, "r"));
    size_t room;
    for (bool is_trusted = file && is_map_to_trust(file, binary);
         is_trusted && getline(&line, &room, file) > 0;) {
        uint64_t start = strtoull(line, &name, 16), size = strtoull(name, &name, 16);
        if (size && *(name = text_trim(name)))
            add_symbol(binary,
                       (struct symbol){start, size,
                                       .name = allocated(arena_strdup(&binary->arena, name))});
    }
    free(line);
    if (file)
        fclose(file);
}

static int by_start_then_rank(const void *a, const void *b)
{
    const struct symbol *x = a, *y = b;
    if (x->start != y->start)
        return ORDER_OF(x->start, y->start);
    return x->rank != y->rank ? ORDER_OF(x->rank, y->rank) : strcmp(x->name, y->name);
}

static void sort_symbols(struct symbol_table *table)
{
    if (table->count)
        qsort(table->symbols, table->count, sizeof *table->symbols, by_start_then_rank);
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++)
        if (!kept || table->symbols[kept - 1].start != table->symbols[i].start)
            table->symbols[kept++] = table->symbols[i];
    table->count = kept;
}

static const struct symbol_table *symbols_of(struct binary *binary)
{
    if (binary->symbols)
        return binary->symbols;
    binary->symbols = allocated(ARENA_NEW(&binary->arena, struct symbol_table, 1));
    if (binary->generator) {
        add_generated(binary);
    } else if (binary_elf(binary)) {
        if (!add_sections(binary, binary->elf, SHT_SYMTAB) &&
            !add_sections(binary, binary_separate_debug_elf(binary), SHT_SYMTAB) &&
            !add_sections(binary, binary->elf, SHT_DYNSYM))
            add_exported(binary);
        add_stubs(binary);
        find_index(binary);
        sort_symbols(binary->symbols);
    }
    return binary->symbols;
}

/* The last that starts at the address or before it, or NULL. */
static const struct symbol *symbol_before(const struct symbol_table *table, uint64_t address)
{
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->symbols[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &table->symbols[low - 1] : NULL;
}

static uint64_t indexed_start(const struct symbol_table *table, uint64_t address)
{
    size_t low = 0, high = table->index_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->index_base + (uint64_t)table->index[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? table->index_base + (uint64_t)table->index[low - 1].start : 0;
}

uint64_t function_start(struct binary *binary, uint64_t address)
{
    if (binary->generator)
        return address;
    const struct symbol_table *table = symbols_of(binary);
    const struct symbol *symbol = symbol_before(table, address);
    if (symbol && address - symbol->start < symbol->size)
        return symbol->start;
    Dwarf_Frame *frame = binary_frame(binary, address);
    uint64_t start = frame ? indexed_start(table, address) : 0;
    free(frame);
    return start;
}

static const char *generated_name(const struct symbol_table *table, uint64_t address)
{
    for (size_t i = table->count; i--;)
        if (address - table->symbols[i].start < table->symbols[i].size)
            return table->symbols[i].name;
    return NULL;
}

bool function_has_name(struct binary *binary, uint64_t start)
{
    const struct symbol_table *table = symbols_of(binary);
    if (binary->generator)
        return generated_name(table, start) != NULL;
    const struct symbol *symbol = start ? symbol_before(table, start) : NULL;
    return symbol && symbol->start == start;
}

bool function_starts_goroutines(struct binary *binary, uint64_t start)
{
    if (binary->generator || !function_has_name(binary, start))
        return false;
    const char *name = symbol_before(symbols_of(binary), start)->name;
    return strcmp(name, "runtime.goexit.abi0") == 0 || strcmp(name, "runtime.goexit") == 0;
}

const char *function_name(struct binary *binary, uint64_t start)
{
    enum { DEEPEST_OUTLINING = 6 };
    const struct symbol_table *table = symbols_of(binary);
    bool has_name = function_has_name(binary, start);
    if (binary->generator)
        return has_name ? generated_name(table, start) : "[unknown in generated code]";
    if (!has_name)
        return allocated(
            start ? arena_printf(&binary->arena, "[%s+0x%" PRIx64 "]", binary->name, start)
                  : arena_printf(&binary->arena, "[unknown in %s]", binary->name));
    const struct symbol *symbol = symbol_before(table, start);
    /* Clang before 17 does not name the parent of an OpenMP region, which has to hand it over. */
    for (int i = 0; i < DEEPEST_OUTLINING && text_starts_with(symbol->name, ".omp_"); i++) {
        uint64_t user = find_reference(binary, symbol->start);
        const struct symbol *parent = user ? symbol_before(table, user) : NULL;
        if (!parent || user - parent->start >= parent->size)
            break;
        symbol = parent;
    }
    return source_name(&binary->arena, symbol->name);
}
