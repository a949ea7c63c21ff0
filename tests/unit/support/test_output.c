#include "unit.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/file.h"
#include "support/output.h"

static char folder[] = "/tmp/corewise-output-XXXXXX";
static struct arena arena;

static int write_text(FILE *stream, enum output_format format, const void *text)
{
    (void)format;
    fputs(text, stream);
    return strcmp(text, "half") == 0 ? error_set(EIO, "broke off") : 0;
}

static const char *contents(const char *path)
{
    char *text;
    assert_ok(file_read_text(&arena, path, 100, &text));
    return text;
}

static size_t entries(void)
{
    struct dirent **list;
    int count = scandir(".", &list, NULL, NULL);
    require(count >= 2);
    for (int i = 0; i < count; i++)
        free(list[i]);
    free(list);
    return (size_t)count - 2;
}

static void a_failed_write_leaves_the_older_file_and_nothing_else(void **state)
{
    (void)state;
    const struct output output = {FORMAT_TEXT, .path = "report"};
    assert_ok(output_check("report"));
    assert_int_equal(entries(), 0);
    assert_ok(output_write(&output, write_text, "old"));
    assert_refused(output_write(&output, write_text, "half"), "broke off");
    assert_string_equal(contents("report"), "old");
    assert_int_equal(entries(), 1);
    unlink("report");
}

static void a_link_stays_a_link_and_a_private_file_private(void **state)
{
    (void)state;
    assert_ok(output_write(&(struct output){FORMAT_TEXT, .path = "target"}, write_text, "old"));
    require(chmod("target", 0600) == 0 && symlink("target", "link") == 0);
    assert_ok(output_write(&(struct output){FORMAT_TEXT, .path = "link"}, write_text, "new"));
    struct stat status;
    require(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    require(stat("target", &status) == 0 && (status.st_mode & 0777) == 0600);
    assert_string_equal(contents("target"), "new");
    unlink("link");
    unlink("target");
}

static void a_shared_file_stays_shared_whatever_the_umask(void **state)
{
    (void)state;
    const struct output output = {FORMAT_TEXT, .path = "report"};
    mode_t usual = umask(077);
    assert_ok(output_write(&output, write_text, "old"));
    require(chmod("report", 0664) == 0);
    assert_ok(output_write(&output, write_text, "new"));
    umask(usual);
    struct stat status;
    require(stat("report", &status) == 0);
    assert_int_equal(status.st_mode & 0777, 0664);
    unlink("report");
}

static void what_cannot_be_written_is_named(void **state)
{
    (void)state;
    assert_refused(output_check("absent/report"), "cannot write absent/report: No such file");
    assert_refused(output_check("."), "it is a folder");
    assert_refused(
        output_write(&(struct output){FORMAT_TEXT, .path = "/dev/full"}, write_text, "x"),
        "No space left");
}

static void placeholders_are_filled_in(void **state)
{
    (void)state;
    const char *path;
    setenv("OMPI_COMM_WORLD_RANK", "7", 1);
    setenv("SLURM_JOB_ID", "42", 1);
    assert_ok(output_expand(&arena, "%j-%r-100%%.csv", &path));
    assert_string_equal(path, "42-7-100%.csv");
    assert_int_equal(output_format_of(path), FORMAT_CSV);
    assert_refused(output_expand(&arena, "a%x", &path), "unknown placeholder");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_write_leaves_the_older_file_and_nothing_else),
        cmocka_unit_test(a_link_stays_a_link_and_a_private_file_private),
        cmocka_unit_test(a_shared_file_stays_shared_whatever_the_umask),
        cmocka_unit_test(what_cannot_be_written_is_named),
        cmocka_unit_test(placeholders_are_filled_in),
    };
    if (!mkdtemp(folder) || chdir(folder) < 0)
        return EXIT_FAILURE;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    arena_release(&arena);
    return failures;
}
