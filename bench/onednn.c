#include "bench/peer.h"

#if !__has_include(<dnnl.h>)
const PeerLibrary ONEDNN = {0};
#else

#include <dlfcn.h>
#include <dnnl.h>
#include <dnnl_debug.h>

#include "bench/peak.h"

enum { INPUT, WEIGHTS, BIAS, OUTPUT, OPERAND_COUNT };

static const struct {
    int argument;
    dnnl_query_t query;
    int index;
} OPERANDS[OPERAND_COUNT] = {
    [INPUT] = {DNNL_ARG_SRC, dnnl_query_src_md, 0},
    [WEIGHTS] = {DNNL_ARG_WEIGHTS, dnnl_query_weights_md, 0},
    [BIAS] = {DNNL_ARG_BIAS, dnnl_query_weights_md, 1},
    [OUTPUT] = {DNNL_ARG_DST, dnnl_query_dst_md, 0},
};

/* Version 3 made descriptions of memory opaque, and dropped those of operations. */
#if DNNL_VERSION_MAJOR >= 3
#define LAYOUT(description) (description)
#define LAYOUT_CREATE dnnl_memory_desc_create_with_tag
#define LAYOUT_DESTROY dnnl_memory_desc_destroy
typedef const_dnnl_memory_desc_t Layout;
#else
#define LAYOUT(description) (&(description))
#define LAYOUT_CREATE dnnl_memory_desc_init_by_tag
#define LAYOUT_DESTROY (void)
typedef const dnnl_memory_desc_t *Layout;
#endif

struct Peer {
    dnnl_engine_t engine;
    dnnl_stream_t stream;
    dnnl_primitive_desc_t plan;
    dnnl_primitive_t convolution;
    dnnl_memory_desc_t any_layouts[OPERAND_COUNT], plain_layouts[OPERAND_COUNT];
    dnnl_memory_t plain[OPERAND_COUNT]; /* in TOSA's layout */
    dnnl_exec_arg_t arguments[OPERAND_COUNT];
};

static bool succeeded(dnnl_status_t status, Error *error)
{
    return status == dnnl_success ||
           FAIL(error, STATUS_SYSTEM, "oneDNN: %s", dnnl_status2str(status));
}

static bool start(Tier tier, Error *error)
{
    static const dnnl_cpu_isa_t LIMITS[TIER_COUNT] = {[TIER_PORTABLE] = dnnl_cpu_isa_sse41,
                                                      [TIER_AVX2] = dnnl_cpu_isa_avx2,
                                                      [TIER_AVX512] = dnnl_cpu_isa_avx512_core};
    const dnnl_status_t status =
        dnnl_set_max_cpu_isa(tier_has_vnni(tier) ? dnnl_cpu_isa_avx512_core_vnni : LIMITS[tier]);
    return status == dnnl_unimplemented /* not x86 */ || succeeded(status, error);
}

/* Through whichever OpenMP library oneDNN was built with. */
static bool use_threads(int count, Error *error)
{
    void (*set)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "omp_set_num_threads");
    if (!set)
        return FAIL(error, STATUS_UNSUPPORTED, "this oneDNN's threads are not OpenMP's");
    set(count);
    return true;
}

/* oneDNN lists channels second, whatever the layout, and groups before all else. */
static bool describe(dnnl_memory_desc_t *description, const PeerConvolution *convolution,
                     int operand, bool is_plain, Error *error)
{
    static const dnnl_data_type_t TYPES[DTYPE_COUNT] = {[DTYPE_UINT8] = dnnl_u8,
                                                        [DTYPE_INT8] = dnnl_s8,
                                                        [DTYPE_INT32] = dnnl_s32,
                                                        [DTYPE_FP32] = dnnl_f32};
    const Tensor *tensor = &convolution->tensors[operand];
    const Dim *size = tensor->shape.dims;
    const dnnl_dims_t dims = {size[0], size[3], size[1], size[2]},
                      grouped = {size[2], 1, 1, size[0], size[1]};
    const bool is_grouped = convolution->is_depthwise && operand == WEIGHTS;
    const dnnl_format_tag_t plain = is_grouped ? dnnl_hwigo : operand == BIAS ? dnnl_x : dnnl_nhwc;
    return succeeded(LAYOUT_CREATE(description, tensor->shape.rank + is_grouped,
                                   is_grouped ? grouped : dims, TYPES[tensor->type],
                                   is_plain ? plain : dnnl_format_tag_any),
                     error);
}

static bool plan_convolution(Peer *peer, const PeerConvolution *convolution, Error *error)
{
    Layout any[OPERAND_COUNT];
    for (int i = 0; i < OPERAND_COUNT; i++) {
        if (!describe(&peer->any_layouts[i], convolution, i, false, error))
            return false;
        any[i] = LAYOUT(peer->any_layouts[i]);
    }
    const dnnl_dims_t strides = {convolution->stride, convolution->stride},
                      pads = {convolution->pad, convolution->pad};
#if DNNL_VERSION_MAJOR >= 3
    const dnnl_status_t status = dnnl_convolution_forward_primitive_desc_create(
        &peer->plan, peer->engine, dnnl_forward_inference, dnnl_convolution_direct, any[INPUT],
        any[WEIGHTS], any[BIAS], any[OUTPUT], strides, NULL, pads, pads, NULL);
#else
    dnnl_convolution_desc_t operation;
    dnnl_status_t status = dnnl_convolution_forward_desc_init(
        &operation, dnnl_forward_inference, dnnl_convolution_direct, any[INPUT], any[WEIGHTS],
        any[BIAS], any[OUTPUT], strides, pads, pads);
    if (status == dnnl_success)
        status = dnnl_primitive_desc_create(&peer->plan, &operation, NULL, peer->engine, NULL);
#endif
    return succeeded(status, error) &&
           succeeded(dnnl_primitive_create(&peer->convolution, peer->plan), error);
}

static bool execute(Peer *peer, dnnl_primitive_t primitive, const dnnl_exec_arg_t *arguments,
                    int count, Error *error)
{
    return succeeded(dnnl_primitive_execute(primitive, peer->stream, count, arguments), error) &&
           succeeded(dnnl_stream_wait(peer->stream), error);
}

static bool reorder(Peer *peer, dnnl_memory_t to, dnnl_memory_t from, Error *error)
{
    Layout to_layout, from_layout;
    dnnl_primitive_desc_t plan = NULL;
    dnnl_primitive_t primitive = NULL;
    const bool done =
        succeeded(dnnl_memory_get_memory_desc(to, &to_layout), error) &&
        succeeded(dnnl_memory_get_memory_desc(from, &from_layout), error) &&
        succeeded(dnnl_reorder_primitive_desc_create(&plan, from_layout, peer->engine, to_layout,
                                                     peer->engine, NULL),
                  error) &&
        succeeded(dnnl_primitive_create(&primitive, plan), error) &&
        execute(peer, primitive, (dnnl_exec_arg_t[]){{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}}, 2,
                error);
    dnnl_primitive_destroy(primitive);
    dnnl_primitive_desc_destroy(plan);
    return done;
}

static bool add_operand(Peer *peer, const PeerConvolution *convolution, int operand, Error *error)
{
    dnnl_exec_arg_t *argument = &peer->arguments[operand];
    argument->arg = OPERANDS[operand].argument;
    Layout chosen =
        dnnl_primitive_desc_query_md(peer->plan, OPERANDS[operand].query, OPERANDS[operand].index);
    return describe(&peer->plain_layouts[operand], convolution, operand, true, error) &&
           succeeded(dnnl_memory_create(&peer->plain[operand], LAYOUT(peer->plain_layouts[operand]),
                                        peer->engine, convolution->tensors[operand].data),
                     error) &&
           succeeded(
               dnnl_memory_create(&argument->memory, chosen, peer->engine, DNNL_MEMORY_ALLOCATE),
               error) &&
           (operand == OUTPUT || reorder(peer, argument->memory, peer->plain[operand], error));
}

static void destroy(void *resource)
{
    Peer *peer = resource;
    for (int i = 0; i < OPERAND_COUNT; i++) {
        LAYOUT_DESTROY(peer->any_layouts[i]);
        LAYOUT_DESTROY(peer->plain_layouts[i]);
        dnnl_memory_destroy(peer->plain[i]);
        dnnl_memory_destroy(peer->arguments[i].memory);
    }
    dnnl_primitive_destroy(peer->convolution);
    dnnl_primitive_desc_destroy(peer->plan);
    dnnl_stream_destroy(peer->stream);
    if (peer->engine)
        dnnl_engine_destroy(peer->engine);
}

static Peer *create(Arena *arena, const PeerConvolution *convolution, Error *error)
{
    Peer *peer = arena_allocate(arena, 1, sizeof *peer, error);
    bool ready =
        peer && use_threads(convolution->threads, error) &&
        arena_defer(arena, destroy, peer, error) &&
        succeeded(dnnl_engine_create(&peer->engine, dnnl_cpu, 0), error) &&
        succeeded(dnnl_stream_create(&peer->stream, peer->engine, dnnl_stream_default_flags),
                  error) &&
        plan_convolution(peer, convolution, error);
    for (int i = 0; ready && i < OPERAND_COUNT; i++)
        ready = add_operand(peer, convolution, i, error);
    return ready ? peer : NULL;
}

static bool run(void *context, Error *error)
{
    Peer *peer = context;
    return execute(peer, peer->convolution, peer->arguments, OPERAND_COUNT, error);
}

static bool fetch_output(Peer *peer, Error *error)
{
    return reorder(peer, peer->plain[OUTPUT], peer->arguments[OUTPUT].memory, error);
}

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor) TEXT_OF(major) "." TEXT_OF(minor)

const PeerLibrary ONEDNN = {"oneDNN " VERSION_TEXT(DNNL_VERSION_MAJOR, DNNL_VERSION_MINOR), start,
                            create, run, fetch_output};
#endif
