/* A runner for a manifest: the reference, with a fault of the catalogue in chosen operators.
 *
 *   command: [planted, "{descriptor}", "{output_dir}", FAULT, KEY...]
 *
 * An operator has the fault if every key fits it:
 *   name=conv3     its result has this name
 *   shape=8,3,3,4  its second operand, such as the weights, has this shape
 *   weights=5,-2   that operand is a constant which starts with these values
 */
#include <stdlib.h>
#include <string.h>

#include "harness/faults/fault.h"
#include "harness/run.h"

static const Fault *fault;
static char **keys;

static const char *value_of(const char *key, const char *prefix)
{
    return strncmp(key, prefix, strlen(prefix)) == 0 ? key + strlen(prefix) : NULL;
}

/* How many numbers the list has, or -1 if the tensor does not start with them. */
static Dim count_shared(const char *list, const Tensor *tensor)
{
    Dim count = 0;
    for (char *end; *list; list = end + (*end == ','), count++)
        if (!tensor->data || count == tensor_count(tensor) ||
            strtod(list, &end) != tensor_real(tensor, count) || end == list)
            return -1;
    return count;
}

static bool key_fits(const char *key, const Node *node)
{
    const char *name = value_of(key, "name="), *shape = value_of(key, "shape=");
    if (name)
        return node->outputs.count > 0 && strcmp(node->outputs.items[0]->name, name) == 0;
    if (node->inputs.count < 2)
        return false;
    Tensor *weights = &node->inputs.items[1]->tensor;
    const int rank = weights->shape.rank;
    if (shape)
        return count_shared(shape, &(Tensor){DTYPE_SHAPE, SHAPE(rank), weights->shape.dims}) ==
               rank;
    return count_shared(value_of(key, "weights="), weights) > 0;
}

static bool is_chosen(const Node *node)
{
    for (char **key = keys; *key; key++)
        if (!key_fits(*key, node))
            return false;
    return !fault->applies || fault->applies(node);
}

static bool keys_are_known(void)
{
    for (char **key = keys; *key; key++)
        if (!value_of(*key, "name=") && !value_of(*key, "shape=") && !value_of(*key, "weights="))
            return false;
    return true;
}

int main(int argc, char **argv)
{
    fault = argc > 3 ? fault_named(argv[3]) : NULL;
    keys = fault ? argv + 4 : NULL;
    if (!fault || !keys_are_known()) {
        fputs("usage: planted DESCRIPTOR FOLDER FAULT [name=...] [shape=...] [weights=...]\n",
              stderr);
        return EXIT_TROUBLE;
    }
    Fault planted = *fault;
    planted.applies = is_chosen;
    const Backend faulty = backend_with_fault(&planted);
    FILE *log = fopen("/dev/null", "w"); /* what is printed would show in each failure */
    if (!log)
        return EXIT_TROUBLE;
    const RunOptions options = {.path = argv[1],
                                .loading.level = LEVEL_NONE,
                                .backend = &faulty,
                                .output_folder = argv[2],
                                .log = log,
                                .stop = -1};
    Error error;
    const ExitStatus status = run_case(&options, &error);
    fclose(log);
    if (status != EXIT_OK)
        fprintf(stderr, "%s\n", error.message);
    return (int)status;
}
