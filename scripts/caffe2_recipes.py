"""For each Caffe2 operator, a net that applies it with random operands and arguments.

A recipe returns the name of its result. One that serves floats and codes is told which by the type.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from caffe2_nets import Net

Arguments = dict[str, Any]


def is_int8(kind: str) -> bool:
    return kind.startswith("Int8")


def sizes(net: Net, least_rank: int, most_rank: int) -> list[int]:
    return [net.random.randint(1, 6) for _ in range(net.random.randint(least_rank, most_rank))]


def maybe(net: Net, value: Any) -> Any:
    return net.random.choice([value, value, None])


def quantization(net: Net, kind: str, scale: float = 0.03) -> Arguments:
    """Powers of two are common, because they give ties."""
    if not is_int8(kind):
        return {}
    scale *= net.random.uniform(0.5, 2)
    if net.random.random() < 0.25:
        scale = 2.0 ** round(math.log2(scale))
    zero = net.random.choice([0, 128, net.random.randint(0, 255), net.random.randint(90, 160)])
    return {"Y_scale": scale, "Y_zero_point": zero}


def operand(net: Net, kind: str, shape: Sequence[int], codes: Arguments) -> str:
    x = net.data(shape)
    return net.op("Int8Quantize", [x], **codes) if is_int8(kind) else x


def any_operand(net: Net, kind: str, shape: Sequence[int]) -> str:
    return operand(net, kind, shape, quantization(net, kind))


def any_order(net: Net, kind: str) -> str:
    has_both = not is_int8(kind) or (net.engine and kind != "Int8ConvTranspose")
    return net.random.choice(["NHWC", "NCHW"]) if has_both else "NHWC"


def arranged(order: str, first: int, channels: int, area: Sequence[int]) -> list[int]:
    return [first, *area, channels] if order == "NHWC" else [first, channels, *area]


def spelled(net: Net, name: str, pair: Sequence[int]) -> Arguments:
    forms: list[Arguments] = [{f"{name}s": pair}, {f"{name}_h": pair[0], f"{name}_w": pair[1]}]
    return {name: pair[0]} if pair[0] == pair[1] else net.random.choice(forms)


def window(net: Net, legacy_pads: Sequence[int]) -> tuple[list[int], Arguments]:
    kernel = net.random.choice([[1, 1], [2, 2], [3, 3], [3, 3], [1, 3], [4, 2], [5, 5]])
    strides = net.random.choice([[1, 1], [1, 1], [2, 2], [2, 1], [3, 2]])
    arguments = spelled(net, "kernel", kernel) | spelled(net, "stride", strides)
    pads = [net.random.randrange(size) for size in kernel * 2]
    # Where windows leave gaps, legacy padding can be negative, or hold a whole window.
    has_gaps = strides[0] > kernel[0] or strides[1] > kernel[1]
    legacy_pad = 0 if has_gaps else net.random.choice([0, 0, 0, *legacy_pads])
    if legacy_pad:
        arguments["legacy_pad"] = legacy_pad
    if legacy_pad in (0, 3):
        sides = {f"pad_{side}": pads[i] for i, side in enumerate("tlbr")}
        arguments |= net.random.choice([{"pad": min(pads)}, {"pads": pads}, sides])
    return kernel, arguments


def layer(net: Net, kind: str, x: str, shape: list[int], units: int, **arguments: Any) -> str:
    if not is_int8(kind):
        operands = [x, net.floats(shape), net.floats([units])]
    else:
        scale = net.random.uniform(0.001, 0.01)
        operands = net.quantized_layer(x, shape, units, scale)
        spread = math.sqrt(math.prod(shape) / units)
        arguments |= quantization(net, kind, net.scales[x] * scale * 70 * spread)
    has_optional_bias = not is_int8(kind) or (net.engine and "Transpose" not in kind)
    if "Conv" in kind and has_optional_bias and net.random.random() < 0.2:
        operands.pop()
    return net.op(kind, operands, **arguments)


def image(net: Net, order: str, channels: int) -> list[int]:
    area = [net.random.randint(5, 11), net.random.randint(5, 11)]
    return arranged(order, net.random.randint(1, 2), channels, area)


def convolution(net: Net, kind: str) -> str:
    order = any_order(net, kind)
    groups, depth, units = net.random.choice(
        [[1, 3, 5], [1, 16, 8], [2, 3, 2], [8, 1, 1], [3, 1, 2]]
    )
    kernel, arguments = window(net, [1, 2])
    if max(kernel) <= 3 and "legacy_pad" not in arguments:
        arguments |= spelled(net, "dilation", net.random.choice([[1, 1], [1, 1], [2, 2], [1, 2]]))
    x = any_operand(net, kind, image(net, order, groups * depth))
    shape = arranged(order, groups * units, depth, kernel)
    return layer(net, kind, x, shape, groups * units, order=order, group=groups, **arguments)


def transposed_convolution(net: Net, kind: str) -> str:
    order = any_order(net, kind)
    groups = 1 if is_int8(kind) else net.random.randint(1, 2)
    depth, units = sizes(net, 2, 2)
    kernel, arguments = window(net, [])
    if arguments.get("stride") == 2:
        arguments["adj"] = net.random.randint(0, 1)
    x = any_operand(net, kind, image(net, order, groups * depth))
    shape = arranged(order, groups * depth, units, kernel)
    return layer(net, kind, x, shape, groups * units, order=order, group=groups, **arguments)


def fully_connected(net: Net, kind: str) -> str:
    shape, units = sizes(net, 2, 4), net.random.randint(1, 20)
    axis = 1 if is_int8(kind) and not net.engine else net.random.randrange(1, len(shape))
    weights = [units, math.prod(shape[axis:])]
    return layer(net, kind, any_operand(net, kind, shape), weights, units, axis=axis)


def pool(net: Net, kind: str) -> str:
    order, codes = any_order(net, kind), quantization(net, kind)
    x = operand(net, kind, image(net, order, net.random.randint(1, 12)), codes)
    arguments = window(net, [1, 2, 3, 3])[1]
    if net.random.random() < 0.15:
        arguments = {"global_pooling": 1}
    if "Average" in kind:
        codes = quantization(net, kind, 0.015)
        arguments["count_include_pad"] = maybe(net, 1)
    return net.op(kind, [x], order=order, **arguments, **codes)


def batch_normalization(net: Net, kind: str) -> str:
    order, channels = any_order(net, kind), net.random.randint(1, 6)
    x = net.data(arranged(order, 2, channels, sizes(net, 1, 3)))
    operands = [x, *(net.floats([channels]) for _ in range(3)), net.floats([channels], 0.01, 2)]
    return net.op(kind, operands, order=order, is_test=1, epsilon=maybe(net, 0.01))


def response_normalization(net: Net, kind: str) -> str:
    order = any_order(net, kind)
    x = net.data(image(net, order, net.random.randint(1, 9)))
    size = net.random.choice([1, 3, 5, 7])
    return net.op(kind, [x], order=order, size=size, alpha=0.3, beta=0.75, bias=maybe(net, 2.0))


def activation(net: Net, kind: str) -> str:
    codes = quantization(net, kind)
    x = operand(net, kind, sizes(net, 2, 4), codes)
    low, high = maybe(net, net.random.uniform(-2, 1)), maybe(net, net.random.uniform(-1, 2))
    slope = maybe(net, net.random.uniform(0.01, 0.9))
    arguments: dict[str, Arguments] = {
        "Clip": {"min": low, "max": high},
        "Dropout": {"is_test": 1, "ratio": 0.4},
        "Elu": {"alpha": slope},
        "LeakyRelu": {"alpha": slope},
        "Scale": {"scale": low},
        "Softmax": {"axis": net.random.choice([None, 0, 1, -1])},
        "Int8LeakyRelu": {"alpha": slope, **quantization(net, kind)},
        "Int8Sigmoid": {"Y_scale": 1 / 256, "Y_zero_point": 0},
    }
    return net.op(kind, [x], **arguments.get(kind, codes))


def quantized_softmax(net: Net, kind: str) -> str:
    x = any_operand(net, kind, [2, net.random.choice([2, 10, 37, 300, 1000])])
    return net.op(kind, [x], Y_scale=1 / 256, Y_zero_point=0)


def parametric_relu(net: Net, kind: str) -> str:
    order, channels = any_order(net, kind), net.random.randint(1, 6)
    slopes = net.floats([net.random.choice([1, channels])])
    return net.op(kind, [net.data(image(net, order, channels)), slopes], order=order)


def arithmetic(net: Net, kind: str) -> str:
    a = sizes(net, 1, 4)
    start = net.random.randrange(len(a))
    end = net.random.randint(start + 1, len(a))
    forms: list[tuple[list[int], Arguments]] = [
        (a, {}),
        (a[start:], {"broadcast": 1}),
        (a[start:end], {"broadcast": 1, "axis": start}),
        ([1], {"broadcast": 1}),
        ([net.random.choice([1, size]) if size > 1 else 3 for size in a[start:]], {}),
    ]
    if is_int8(kind):
        forms = forms[: 3 if net.engine and kind == "Int8Add" else 1]
    b, arguments = net.random.choice(forms)
    operands = [any_operand(net, kind, a), any_operand(net, kind, b)]
    return net.op(kind, operands, **arguments, **quantization(net, kind, 0.05))


def total(net: Net, kind: str) -> str:
    shape = sizes(net, 2, 4)
    count = 2 if is_int8(kind) and not net.engine else net.random.choice([2, 2, 3, 4])
    operands = [any_operand(net, kind, shape) for _ in range(count)]
    return net.op(kind, operands, **quantization(net, kind, 0.05))


def concatenation(net: Net, kind: str) -> str:
    shape, codes, order = sizes(net, 4, 4), quantization(net, kind), any_order(net, kind)
    axis = net.random.randrange(4)
    forms: list[tuple[int, Arguments]] = [
        (3 if order == "NHWC" else 1, {"order": order}),
        (axis, {"axis": axis}),
        (-1, {"axis": net.random.randint(-5, 4), "add_axis": 1}),
    ]
    axis, arguments = net.random.choice(forms[:2] if is_int8(kind) else forms)
    operands = []
    for _ in range(net.random.randint(1, 4)):
        part = [net.random.randint(1, 4) if i == axis else size for i, size in enumerate(shape)]
        operands.append(operand(net, kind, part, quantization(net, kind) if net.engine else codes))
    return net.op(kind, operands, **arguments, **codes)


def mover(net: Net, kind: str) -> str:
    shape, codes, order = sizes(net, 4, 4), quantization(net, kind), any_order(net, kind)
    axis, groups = net.random.randrange(4), net.random.randint(2, 4)
    starts, ends = [0] * 4, [-1] * 4
    start, end = sorted(net.random.sample(range(shape[axis] + 1), 2))
    starts[axis] = net.random.choice([start, start - shape[axis] - 1])
    ends[axis] = net.random.choice([end, end - shape[axis] - 1, 100])
    scales = [net.random.choice([1.0, 2.0, 3.0, 1.1, 1.7, 2.5]) for _ in range(2)]
    arguments: dict[str, Arguments] = {
        "ChannelShuffle": {"group": groups, "order": order, "kernel": 1},
        "ExpandDims": {"dims": net.random.sample(range(6), 2)},
        "Flatten": {"axis": maybe(net, net.random.randint(0, 4))},
        "Reshape": {"shape": net.random.choice([[0, -1], [-1, 0, 1], [shape[3], 0, -1]])},
        "ResizeNearest": {"height_scale": scales[0], "width_scale": scales[1], "order": order},
        "Slice": {"starts": starts, "ends": ends},
        "Squeeze": {"dims": [axis]},
        "Transpose": {"axes": maybe(net, net.random.sample(range(4), 4))},
    }
    name = kind.removeprefix("Int8")
    if name == "ChannelShuffle":
        shape[3 if order == "NHWC" else 1] *= groups
    if name == "Squeeze":
        shape[axis] = 1
    if kind == "Int8Slice" and net.random.random() < 0.5:
        arguments[name] = {"dim": axis, "start_idx": starts[axis], "end_idx": ends[axis]}
        if net.random.random() < 0.5:  # lists as well, which the named bounds override
            starts[axis], ends[axis] = 1, 2
            arguments[name].update(starts=starts, ends=ends)
    if kind == "Int8ResizeNearest" and net.random.random() < 0.3:
        arguments[name] = {"output_size": [size + 5 for size in sizes(net, 2, 2)], "order": order}
    return net.op(kind, [operand(net, kind, shape, codes)], **arguments.get(name, {}), **codes)


def constant(net: Net, kind: str) -> str:
    shape = sizes(net, 1, 3)
    x, value = net.data(shape), maybe(net, 1.5)
    like_x = net.random.random() < 0.5
    filled = net.op(kind, [x], value=value) if like_x else net.fill(kind, shape, value=value)
    return net.op("Add", [x, filled])


RECIPES: dict[Callable[[Net, str], str], str] = {
    convolution: "Conv Conv2D Int8Conv Int8ConvRelu",
    transposed_convolution: "ConvTranspose Int8ConvTranspose",
    fully_connected: "FC Int8FC Int8FCRelu",
    pool: "MaxPool MaxPool2D AveragePool AveragePool2D Int8MaxPool Int8MaxPoolRelu "
    "Int8AveragePool Int8AveragePoolRelu",
    batch_normalization: "SpatialBN",
    response_normalization: "LRN",
    activation: "Relu Sigmoid Tanh LeakyRelu Clip Elu Scale Softmax Dropout Copy Alias "
    "StopGradient Int8Relu Int8LeakyRelu Int8Sigmoid",
    quantized_softmax: "Int8Softmax",
    parametric_relu: "PRelu",
    arithmetic: "Add Sub Mul Div Int8Add Int8AddRelu",
    total: "Sum Int8Sum Int8SumRelu",
    concatenation: "Concat Int8Concat",
    mover: "ChannelShuffle ExpandDims Flatten NCHW2NHWC NHWC2NCHW Reshape ResizeNearest Slice "
    "Squeeze Transpose Int8ChannelShuffle Int8Flatten Int8Reshape Int8ResizeNearest Int8Slice "
    "Int8Transpose",
    constant: "ConstantFill",
}
