"""The keyless engine: rules and small ONNX models on the CPU."""
