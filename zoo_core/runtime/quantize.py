"""Rewrites a graph to multiply by its weights in 8-bit integers."""

from collections.abc import Mapping

import numpy as np
import onnx
import onnx.inliner
import onnx.parser

from zoo_core.examples import Array

#: Weights leave one bit spare, as a CPU with only AVX2 adds pairs of products in 16 bits.
_GREATEST_WEIGHT = 63
#: Each row of the input has a scale of its own, so that its neighbours cannot change its result.
#: The runtime rounds the weights once, when it opens the graph.
_LINEAR = """
<domain: "zoo", opset_import: ["": {opset}, "com.microsoft": 1]>
Linear (input, weight, weight_scales, weight_zeros) => (output) {{
    one = Constant <value_float = 1.0> ()
    tiny = Constant <value_float = 1e-30> ()
    levels = Constant <value_float = 127.0> ()
    middle = Constant <value = uint8 {{128}}> ()
    last = Constant <value_ints = [-1]> ()
    rounded_weight = QuantizeLinear <axis = 0> (weight, weight_scales, weight_zeros)
    columns = Transpose (rounded_weight)
    column_scales = Div (weight_scales, levels)
    sizes = Abs (input)
    greatest = ReduceMax (sizes, last)
    peak = Add (greatest, tiny)
    within_one = Div (input, peak)
    step = Div (one, levels)
    rounded = QuantizeLinear (within_one, step, middle)
    product = com.microsoft.MatMulIntegerToFloat (rounded, columns, one, column_scales, middle)
    output = Mul (product, peak)
}}
"""


def in_eight_bits(proto: onnx.ModelProto, weights: Mapping[str, Array]) -> onnx.ModelProto:
    """With every linear layer replaced, which reads a quarter of the memory."""
    graph = proto.graph
    transposed = {
        node.output[0]: node.input[0] for node in graph.node if node.op_type == "Transpose"
    }
    nodes = []
    for node in graph.node:
        name = _linear_weight(node, transposed)
        if name not in weights or weights[name].ndim != 2:
            nodes.append(node)
            continue
        (output,), bias = node.output, node.input[2:]
        scales = np.abs(weights[name]).max(1).clip(min=1e-20) / _GREATEST_WEIGHT
        extras = {f"{output}.scales": scales, f"{output}.zeros": np.zeros_like(scales, np.int8)}
        graph.initializer.extend(onnx.numpy_helper.from_array(v, k) for k, v in extras.items())
        product = f"{output}.product" if bias else output
        inputs = [node.input[0], name, *extras]
        nodes.append(onnx.helper.make_node("Linear", inputs, [product], domain="zoo"))
        if bias:
            nodes.append(onnx.helper.make_node("Add", [product, *bias], [output]))
    read = {name for node in nodes for name in node.input} | {each.name for each in graph.output}
    del graph.node[:]
    graph.node.extend(n for n in nodes if n.op_type != "Transpose" or n.output[0] in read)
    opset = next(each.version for each in proto.opset_import if not each.domain)
    proto.functions.append(onnx.parser.parse_function(_LINEAR.format(opset=opset)))
    proto.opset_import.extend(onnx.helper.make_opsetid(x, 1) for x in ("zoo", "com.microsoft"))
    return onnx.inliner.inline_local_functions(proto)


def _linear_weight(node: onnx.NodeProto, transposed: Mapping[str, str]) -> str:
    """The matrix, if the node has one of the two forms in which `F.linear` is exported."""
    if node.op_type == "MatMul":
        return transposed.get(node.input[1], "")
    given = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    is_linear = node.op_type == "Gemm" and given == {
        "alpha": 1,
        "beta": 1,
        "transA": 0,
        "transB": 1,
    }
    return node.input[1] if is_linear else ""
