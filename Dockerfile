# Two targets, cpu (the default) and gpu. docs/operations.md has the commands.

# Debian or Ubuntu, whose python3 is 3.11, 3.12 or 3.13.
ARG BASE=debian:bookworm-slim

# The program ffmpeg is there only to receive SRT.
FROM ${BASE} AS system
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates ffmpeg python3 tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /tmp rushes \
    && install --directory --owner rushes --group rushes /var/lib/rushes /models
ENV PATH=/opt/rushes/bin:$PATH HOME=/tmp RUSHES_DATA=/var/lib/rushes HF_HUB_CACHE=/models

FROM system AS cpu-packages
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv \
    && python3 -m venv /opt/rushes
WORKDIR /source
COPY pyproject.toml requirements.txt ./
# requirements.txt pins the tools too, so it only constrains.
# Of Resemblyzer only the weights are read, so it comes without what it imports.
RUN python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' \
        | grep -v '^resemblyzer' >cpu.txt \
    && pip install --no-cache-dir --no-deps --constraint requirements.txt resemblyzer \
    && pip install --no-cache-dir --constraint requirements.txt --requirement cpu.txt

FROM cpu-packages AS gpu-packages
# Speech needs CUDA 12's cuBLAS, beside the CUDA 13 that torch brings.
RUN pip install --no-cache-dir --constraint requirements.txt timm torch transformers nvidia-cublas-cu12

# Apart from its dependencies, so that a change to Rushes makes only a small layer.
FROM cpu-packages AS program
COPY README.md LICENSE ./
COPY libs libs
COPY services services
RUN pip install --no-cache-dir --no-deps --prefix /program .

# torch brings CUDA's libraries. NVIDIA's container runtime adds the driver; GKE only mounts it, in /usr/local/nvidia.
FROM system AS gpu
COPY --from=gpu-packages /opt/rushes /opt/rushes
COPY --from=program /program /opt/rushes
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,video LD_LIBRARY_PATH=/usr/local/nvidia/lib64 PATH=$PATH:/usr/local/nvidia/bin
USER 10001:10001
EXPOSE 50051 8080
ENTRYPOINT ["rushes"]
CMD ["--help"]

FROM system AS cpu
COPY --from=cpu-packages /opt/rushes /opt/rushes
COPY --from=program /program /opt/rushes
ENV RUSHES_DEVICE=cpu
USER 10001:10001
EXPOSE 50051 8080
ENTRYPOINT ["rushes"]
CMD ["--help"]
