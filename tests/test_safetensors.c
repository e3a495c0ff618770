/* The files here are spelled out from the format's description. */
#include <unistd.h>

#include "formats/safetensors.h"
#include "formats/shapes.h"
#include "tests/support/testing.h"

static Arena arena;
static Error error;
static Checkpoint checkpoint;

static void release(void)
{
    arena_release(&arena);
}

/* In `header`, ' stands for ". The data counts up from 0. */
static const char *file_of(const char *name, const char *header, size_t data_size)
{
    uint8_t content[1024] = {(uint8_t)strlen(header), (uint8_t)(strlen(header) >> 8)};
    size_t size = 8;
    for (; *header; header++)
        content[size++] = *header == '\'' ? '"' : *header;
    for (size_t i = 0; i < data_size; i++)
        content[size++] = (uint8_t)i;
    const char *path = scratch_path(name);
    ASSERT_OK(file_write(path, (Bytes){content, size}, &error), &error);
    return path;
}

static const char SOUND[] = "{'w':{'dtype':'BF16','shape':[2,3],'data_offsets':[5,17]},"
                            "'__metadata__':{'format':'pt'},"
                            "'empty':{'shape':[0,4],'dtype':'I64','data_offsets':[5,5]},"
                            "'nibbles':{'dtype':'F4','shape':[2],'data_offsets':[4,5]},"
                            "'a.\\u00e9':{'dtype':'F32','shape':[],'data_offsets':[0,4]}}  ";

START_TEST(reads_tensors_in_place)
{
    ASSERT_OK(safetensors_read(&arena, file_of("a b", SOUND, 17), &checkpoint, &error), &error);
    ck_assert_uint_eq(checkpoint.tensors.count, 4);
    ck_assert_str_eq(checkpoint.tensors.items[0].name, "a.\xc3\xa9");
    ck_assert_int_eq(checkpoint.tensors.items[0].shape.rank, 0);
    const StoredTensor *w = checkpoint_find(&checkpoint, "w");
    ck_assert(stored_tensor_is(w, "BF16") && shape_equal(&w->shape, &SHAPE(2, 3)));
    ck_assert(w->data.size == 12 && w->data.data[0] == 5 && w->data.data[11] == 16);
    ck_assert_uint_eq(checkpoint_find(&checkpoint, "empty")->data.size, 0);
    ck_assert_ptr_null(checkpoint_find(&checkpoint, "__metadata__"));
}

START_TEST(a_header_alone_gives_shapes)
{
    const char *path = file_of("header.json", SOUND, 0);
    ASSERT_FAILS(safetensors_read(&arena, path, &checkpoint, &error), &error, STATUS_BAD_INPUT,
                 "is cut short: the tensors take 17 bytes, and 0 follow");
    ShapesFile shapes;
    ASSERT_OK(shapes_read(&arena, path, &shapes, &error), &error);
    ck_assert(shape_equal(shapes_find(&shapes, "empty"), &SHAPE(0, 4)));
    ASSERT_OK(shapes_read(&arena, scratch_file("s.yaml", "e: [0]\n"), &shapes, &error), &error);
    ck_assert(shape_equal(shapes_find(&shapes, "e"), &SHAPE(0)));
}

#define ENTRY(name, dtype, shape, offsets) \
    "'" name "':{'dtype':'" dtype "','shape':" shape ",'data_offsets':" offsets "}"

static const struct {
    const char *header;
    size_t data_size;
    const char *complaint;
} DAMAGED[] = {
    {"[]", 0, "is not a safetensors file"},
    {"{'a':", 0, "header:1:"},
    {"{'a':3}", 0, "tensor 'a'"},
    {"{'a':{'shape':[]}}", 0, "dtype"},
    {"{" ENTRY("a", "U7", "[1]", "[0,1]") "}", 1, "the dtype 'U7' is not known"},
    {"{" ENTRY("a", "F4", "[3]", "[0,2]") "}", 2, "does not fill whole bytes"},
    {"{" ENTRY("a", "U8", "[-1]", "[0,1]") "}", 1, "'shape'"},
    {"{" ENTRY("a", "U8", "[4294967296,4294967296]", "[0,0]") "}", 0, "too many elements"},
    {"{" ENTRY("a", "I64", "[2305843009213693952]", "[0,0]") "}", 0, "too many elements"},
    {"{" ENTRY("a", "U8", "[1]", "[0]") "}", 1, "a start and an end"},
    {"{" ENTRY("a", "U8", "[1]", "[0,1,2]") "}", 1, "has 3 numbers"},
    {"{" ENTRY("a", "U8", "[1]", "[1,0]") "}", 1, "the offsets are 1 and 0"},
    {"{" ENTRY("a", "F16", "[2]", "[0,2]") "}", 2, "takes 4 bytes"},
    {"{" ENTRY("a", "U8", "[1]", "[1,2]") "}", 2, "no tensor has the 1 bytes before"},
    {"{" ENTRY("a", "U8", "[1]", "[0,1]") "}", 2, "is too long"},
    {"{" ENTRY("a", "U8", "[2]", "[0,2]") "," ENTRY("b", "U8", "[2]", "[1,3]") "}", 3, "overlap"},
    {"{" ENTRY("a", "U8", "[1]", "[0,1]") "," ENTRY("a", "U8", "[1]", "[1,2]") "}", 2, "twice"},
};

START_TEST(refuses_a_damaged_header)
{
    const char *path = file_of("damaged", DAMAGED[_i].header, DAMAGED[_i].data_size);
    ck_assert(!safetensors_read(&arena, path, &checkpoint, &error));
    ck_assert_msg(strstr(error.message, path) && strstr(error.message, DAMAGED[_i].complaint), "%s",
                  error.message);
}

START_TEST(refuses_a_file_cut_anywhere)
{
    const char *path = file_of("cut", SOUND, 17);
    for (off_t size = 8 + (off_t)strlen(SOUND) + 16; size >= 0; size--) {
        ck_assert(truncate(path, size) == 0);
        ASSERT_FAILS(safetensors_read(&arena, path, &checkpoint, &error), &error, STATUS_BAD_INPUT,
                     size > 8 ? "is cut short" : "is not a safetensors file");
    }
}

START_TEST(a_folder_is_one_checkpoint)
{
    const char *folder = scratch_path("shards");
    file_of("shards/1.safetensors", "{" ENTRY("z", "U8", "[1]", "[0,1]") "}", 1);
    file_of("shards/2.safetensors", SOUND, 17);
    scratch_file("shards/._2.safetensors", "attributes");
    scratch_file("shards/model.safetensors.index.json", "{}");
    ASSERT_OK(safetensors_read(&arena, folder, &checkpoint, &error), &error);
    ck_assert(checkpoint.files.count == 2 && checkpoint.tensors.count == 5);
    ck_assert(strstr(checkpoint_find(&checkpoint, "z")->file, "1.safetensors"));
    file_of("shards/3.safetensors", "{" ENTRY("w", "U8", "[1]", "[0,1]") "}", 1);
    ASSERT_FAILS(safetensors_read(&arena, folder, &checkpoint, &error), &error, STATUS_BAD_INPUT,
                 "the tensor 'w' is in both");
}

START_TEST(writes_the_documented_bytes)
{
    static const char EXPECTED[] =
        "\x60\0\0\0\0\0\0\0{\"__metadata__\":{\"format\":\"pt\"},"
        "\"a\\u0022\":{\"dtype\":\"U8\",\"shape\":[1,2],\"data_offsets\":[0,2]}}    xy";
    const StoredTensor tensor = {"a\"", "U8", SHAPE(1, 2), {(const uint8_t *)"xy", 2}};
    Bytes content;
    ASSERT_OK(safetensors_write(scratch_path("written"), &tensor, 1, &error), &error);
    ASSERT_OK(file_map(&arena, scratch_path("written"), &content, &error), &error);
    ck_assert_uint_eq(content.size, sizeof EXPECTED - 1);
    ck_assert_mem_eq(content.data, EXPECTED, content.size);
}

START_TEST(an_incomplete_file_never_appears)
{
    const StoredTensor tensors[] = {{"a", "U8", SHAPE(2)}, {"a", "U8", SHAPE(2)}};
    const char *path = scratch_path("incomplete/file");
    SafetensorsWriter writer;
    ASSERT_FAILS(safetensors_begin(&writer, path, tensors, 2, &error), &error, STATUS_BAD_INPUT,
                 "two entries are named 'a'");
    ASSERT_OK(safetensors_begin(&writer, path, tensors, 1, &error), &error);
    safetensors_append(&writer, (Bytes){(const uint8_t *)"x", 1});
    ASSERT_FAILS(safetensors_commit(&writer, &error), &error, STATUS_BAD_INPUT, "1 were given");
    ck_assert_msg(rmdir(scratch_path("incomplete")) == 0, "the folder is not empty");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_test(tests, reads_tensors_in_place);
    tcase_add_test(tests, a_header_alone_gives_shapes);
    tcase_add_loop_test(tests, refuses_a_damaged_header, 0, COUNT_OF(DAMAGED));
    tcase_add_test(tests, refuses_a_file_cut_anywhere);
    tcase_add_test(tests, a_folder_is_one_checkpoint);
    tcase_add_test(tests, writes_the_documented_bytes);
    tcase_add_test(tests, an_incomplete_file_never_appears);
}
