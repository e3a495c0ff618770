# A backend in NumPy that knows a few integer operators. Try it with
#   tosacheck test quick --backend examples/numpy/backend.yaml --filter 'bitwise_*'
name: numpy
command: [python3, runner.py, "{descriptor}", "{output_dir}"]
graph: json
version: "1.0"
tensors: npy
profiles: [PRO-INT]
