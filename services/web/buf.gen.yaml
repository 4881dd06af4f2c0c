version: v2
clean: true
plugins:
  - local: protoc-gen-es
    out: src/gen
    opt: target=ts
