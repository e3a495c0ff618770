/* Lowers a block to steps, and runs them. */
#include <time.h>

#include "runtime/ops/ops.h"
#include "runtime/program.h"

static Buffer **use_outside(Compiler *compiler, const ValueList *values)
{
    Buffer **buffers = compiler_allocate(compiler, values->count, sizeof(Buffer *));
    for (size_t i = 0; buffers && i < values->count; i++)
        buffers[i] = compiler_use_outside(compiler, values->items[i]);
    return buffers;
}

/* Only the last operator of a group may have run-time parameters. */
static bool lower_group(Compiler *compiler, Group group)
{
    const Node *first = group.items[0], *last = group.items[group.count - 1];
    compiler->group = (Group){group.items + group.count - 1, 1, 1};
    const bool checked = !last->has_run_time_parameters || lower_parameter_check(compiler, last);
    compiler->group = group;
    if (checked && lowerer_of(first)(compiler, first))
        return true;
    node_locate(compiler->program->graph, first, compiler->error);
    return false;
}

Routine *routine_compile(const Draft *draft)
{
    Compiler compiler = {draft->program, draft->arena, &draft->program->machine,
                         .error = draft->error};
    Routine *routine = compiler_allocate(&compiler, 1, sizeof *routine);
    compiler.values = compiler_allocate(&compiler, draft->value_count, sizeof(Buffer *));
    if (!routine || !compiler.values)
        return NULL;
    *routine = (Routine){.inputs = use_outside(&compiler, &draft->inputs),
                         .outputs = use_outside(&compiler, &draft->outputs),
                         .input_count = draft->inputs.count,
                         .output_count = draft->outputs.count};
    if (compiler.failed)
        return NULL;
    for (size_t i = 0; i < draft->nodes.count; i++) {
        const Group alone = {(const Node **)&draft->nodes.items[i], 1, 1};
        const Group group = draft->groups ? draft->groups[i] : alone;
        if (group.count > 0 && !lower_group(&compiler, group))
            return NULL;
    }
    routine->steps = compiler.steps;
    const bool placed = (pass_is_on(draft->program, PASS_REUSE) ? buffers_plan : buffers_separate)(
        draft->arena, &compiler.planned, &routine->workspace, draft->error);
    return placed ? routine : NULL;
}

static void bind(Buffer *const *own, Buffer *const *given, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!own[i]->is_constant)
            own[i]->data = given[i]->data;
}

/* A task fetches ahead only within its range, so large work goes in long ones. */
static Dim grain_of(const Work *work, const Threads *threads)
{
    enum { RANGES_PER_THREAD = 8 };
    const Dim ranges = (Dim)RANGES_PER_THREAD * threads_count(threads);
    return max_dim(work->count / work->grain / ranges, 1) * work->grain;
}

static bool run_step(const Step *step, const Machine *machine, Error *error)
{
    const Work *work = &step->work;
    if (work->run && !work->run(step->state, machine, error))
        return false;
    if (work->task)
        threads_for(machine->threads, work->count, grain_of(work, machine->threads), work->task,
                    step->state);
    return true;
}

static bool time_step(Step *step, const Machine *machine, Error *error)
{
    struct timespec begin, end;
    clock_gettime(CLOCK_MONOTONIC, &begin);
    const bool ran = run_step(step, machine, error);
    clock_gettime(CLOCK_MONOTONIC, &end);
    step->report.runs++;
    step->report.seconds +=
        (double)(end.tv_sec - begin.tv_sec) + (double)(end.tv_nsec - begin.tv_nsec) * 1e-9;
    return ran;
}

bool routine_run(Program *program, const Routine *routine, Buffer *const *inputs,
                 Buffer *const *outputs, Error *error)
{
    /* Inputs come second, so that a value which is both is read from the input. */
    bind(routine->outputs, outputs, routine->output_count);
    bind(routine->inputs, inputs, routine->input_count);
    for (size_t i = 0; i < routine->steps.count; i++) {
        Step *step = &routine->steps.items[i];
        if (!(program->options.times_steps ? time_step(step, &program->machine, error)
                                           : run_step(step, &program->machine, error)))
            return false;
    }
    /* No step wrote an output that is a constant or an input, or that is listed again later. */
    buffers_copy(outputs, routine->outputs, routine->output_count);
    return true;
}
