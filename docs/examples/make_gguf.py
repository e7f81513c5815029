"""Writes a small Llama with arbitrary weights and no tokenizer: make_gguf.py FILE [WIDTH [BLOCKS]]"""

import random
import struct
import sys
from pathlib import Path

ALIGNMENT, HEAD_SIZE = 32, 64
UINT32, FLOAT32, STRING = 4, 6, 8
F32, F16 = 0, 1


def string(text: str) -> bytes:
    return struct.pack("<Q", len(text)) + text.encode()


def metadata(width: int, blocks: int, inner: int, words: int) -> list[bytes]:
    counts = {"context_length": 4096, "vocab_size": words, "block_count": blocks, "embedding_length": width, "feed_forward_length": inner,
              "attention.head_count": width // HEAD_SIZE, "rope.dimension_count": HEAD_SIZE}
    texts = {"general.architecture": "llama", "tokenizer.ggml.model": "none"}
    return [*(string(key) + struct.pack("<I", STRING) + string(value) for key, value in texts.items()),
            *(string(f"llama.{key}") + struct.pack("<II", UINT32, value) for key, value in counts.items()),
            string("llama.attention.layer_norm_rms_epsilon") + struct.pack("<If", FLOAT32, 1e-5)]


def tensors(width: int, blocks: int, inner: int, words: int) -> dict[str, tuple[int, ...]]:
    """GGUF lists the fastest axis first."""
    shapes: dict[str, tuple[int, ...]] = {"token_embd": (width, words), "output_norm": (width,), "output": (width, words)}
    for block in range(blocks):
        shapes.update({f"blk.{block}.attn_{name}": (width, width) for name in ("q", "k", "v", "output")})
        shapes.update({f"blk.{block}.{name}_norm": (width,) for name in ("attn", "ffn")})
        shapes.update({f"blk.{block}.ffn_{name}": (width, inner) for name in ("gate", "up")})
        shapes[f"blk.{block}.ffn_down"] = (inner, width)
    return shapes


def write(path: Path, width: int = 512, blocks: int = 4, inner: int = 0, words: int = 2048) -> None:
    inner = inner or 3 * width
    generator = random.Random(0)
    # A prime number of values, repeated, makes all rows differ.
    halves = b"".join(struct.pack("<e", generator.gauss(0, 0.02)) for _ in range(10_007))
    facts, shapes = metadata(width, blocks, inner, words), tensors(width, blocks, inner, words)
    header = b"GGUF" + struct.pack("<IQQ", 3, len(shapes), len(facts)) + b"".join(facts)
    data = bytearray()
    for name, shape in shapes.items():
        header += string(f"{name}.weight") + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, F32 if len(shape) == 1 else F16, len(data))
        if len(shape) == 1:
            data += struct.pack("<f", 1) * shape[0]
        else:
            size = 2 * shape[0] * shape[1]
            data += (halves * (size // len(halves) + 1))[:size]
    path.write_bytes(header + bytes(-len(header) % ALIGNMENT) + data)


if __name__ == "__main__":
    write(Path(sys.argv[1]), *map(int, sys.argv[2:4]))
