# Lay this over compose.yaml to run dcnn and agsda on an NVIDIA GPU.
services:
  dcnn: &gpu
    image: rushes:0.1.0-gpu
    environment:
      RUSHES_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
  agsda: *gpu
