"""Writes a graph as an ONNX file, with its weights in a second file that the runtime can map into memory."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Operation = tuple[str, list[str], str, dict[str, Any]]  # its kind, its inputs, its output and its attributes

_ALIGNMENT_BYTES = 4096


def write(
    path: Path,
    input_shape: Sequence[int | None],
    operations: Sequence[Operation],
    constants: Mapping[str, NDArray[Any]],
    result: str,
) -> None:
    graph = helper.make_graph(
        [helper.make_node(kind, inputs, [output], **attributes) for kind, inputs, output, attributes in operations],
        "tower",
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, input_shape)],
        [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)],
        list(_written(constants, path.with_suffix(".weights"))),
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    path.write_bytes(helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString())


def _written(constants: Mapping[str, NDArray[Any]], weights: Path) -> Iterator[TensorProto]:
    """Write the large constants to a file, and yield what the model says of each constant."""
    with weights.open("wb") as file:
        for name, array in constants.items():
            if array.nbytes < _ALIGNMENT_BYTES:  # Shapes and axes must be in the model itself.
                yield numpy_helper.from_array(array, name)
                continue
            offset = file.seek(-file.tell() % _ALIGNMENT_BYTES, os.SEEK_CUR)
            array.tofile(file)
            kind = helper.np_dtype_to_tensor_dtype(array.dtype)
            tensor = TensorProto(name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
            for key, value in {"location": weights.name, "offset": offset, "length": array.nbytes}.items():
                tensor.external_data.add(key=key, value=str(value))
            yield tensor
