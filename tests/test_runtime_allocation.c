/* A run allocates nothing. This program counts every allocation that it makes. */
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>

#include "tests/support/control_graphs.h"
#include "tests/support/testing.h"
#include "tests/support/witness.h"
#include "tests/support/worked_examples.h"
#include "tosa/validate.h"

static atomic_long allocations;

#if ALLOCATOR_IS_SANITIZED
int __sanitizer_install_malloc_and_free_hooks( // NOLINT(readability-identifier-naming)
    void (*on_malloc)(const volatile void *, size_t), void (*on_free)(const volatile void *));

static void count_allocation(const volatile void *memory, size_t size)
{
    allocations++;
}

static void ignore_release(const volatile void *memory)
{
}

__attribute__((constructor)) static void start_counting(void)
{
    __sanitizer_install_malloc_and_free_hooks(count_allocation, ignore_release);
}
#else
/* NOLINTBEGIN(readability-*): glibc's own allocator, under its other names */
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size), *__libc_memalign(size_t alignment, size_t size);

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    allocations++;
    return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    allocations++;
    return __libc_realloc(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    allocations++;
    return __libc_memalign(alignment, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = aligned_alloc(alignment, size);
    return *memory ? 0 : ENOMEM;
}
/* NOLINTEND(readability-*) */
#endif

static void meet_the_other_thread(void *context, int worker, int64_t begin, int64_t end)
{
    atomic_int *arrived = context;
    for (++*arrived; *arrived < 2;)
        sched_yield();
}

static void assert_no_allocation(Graph *graph, const Tensor *inputs, const char *what)
{
    Error error;
    Arena arena = {0};
    ASSERT_OK(graph_validate(graph, LEVEL_NONE, &error), &error);
    Tensor *outputs = tensors_like(&arena, &graph_main(graph)->outputs);
    Threads *threads = threads_create(2, &error);
    /* A sanitizer allocates as a thread starts, which must not fall into the run. */
    atomic_int arrived = 0;
    threads_for(threads, 2, 1, meet_the_other_thread, &arrived);
    const long at_start = allocations;
    Program *program = runtime_compile(graph, &(RuntimeOptions){tier_native(), threads}, &error);
    const long compiled = allocations;
    const bool ran = program && runtime_run(program, inputs, outputs, &error);
    const long in_run = allocations - compiled;

    ASSERT_OK(ran, &error);
    ck_assert_msg(compiled > at_start, "allocations are not being counted");
    ck_assert_msg(in_run == 0, "%s made %ld allocations", what, in_run);
    runtime_destroy(program);
    threads_destroy(threads);
    arena_release(&arena);
    graph_destroy(graph);
}

START_TEST(no_operator_allocates)
{
    static const Example SHARED_BY_THREADS = {OP_ADD, "FP16[300,300]; FP16[1,300]",
                                              "FP16[300,300]"};
    for (size_t i = 0; i <= WORKED_EXAMPLE_COUNT; i++) {
        const Example *example = i ? &WORKED_EXAMPLES[i - 1] : &SHARED_BY_THREADS;
        if (example->status == STATUS_OK) {
            const ExampleGraph built = example_build(example);
            assert_no_allocation(built.graph, built.inputs, op_name(example->op));
        }
    }
}
END_TEST

START_TEST(control_flow_and_variables_do_not_allocate)
{
    const Tensor one = {DTYPE_FP32, SHAPE(1), &(float){1}};
    assert_no_allocation(fibonacci_graph(1), &(Tensor){DTYPE_INT32, SHAPE(1), &(int32_t){9}},
                         "a loop");
    assert_no_allocation(accumulator_graph(&one), &one, "a branch with a variable");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, no_operator_allocates);
    tcase_add_test(tests, control_flow_and_variables_do_not_allocate);
}
