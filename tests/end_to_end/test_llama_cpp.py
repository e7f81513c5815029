"""GGUF models on an old and a new build of llama.cpp."""

import os
import runpy
import shutil
import tempfile
from pathlib import Path

from scenario import BENCH, NEW_LLAMA, OLD_LLAMA, ROOT, WIDE, Scenario, needs_runtimes, row

write_gguf = runpy.run_path(ROOT / "docs/examples/make_gguf.py")["write"]
SHORT = ["--model", "m.gguf", "--prompt", 8, "--generate", 2]
NEW = [*SHORT, "--runtime", NEW_LLAMA]


class Models(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.adapters = tempfile.mkdtemp(prefix="bench cache ")
        cls.addClassCleanup(shutil.rmtree, cls.adapters)

    def setUp(self):
        super().setUp()
        self.cache = self.adapters
        self.save()

    def save(self, **options):
        write_gguf(self.folder / "m.gguf", 256, 2, **options)


class WithoutARuntime(Models):
    def test_errors_name_the_remedy(self):
        (self.folder / "empty").mkdir()
        self.assertIn("micromamba create", self.call(BENCH, "run", *SHORT, "--runtime", "empty", code=2))
        self.assertIn("flash_attn", self.call(BENCH, "run", *SHORT, "--runtime-option", "flash_atn=on", code=2))
        self.write("m.gguf", "version https://git-lfs.github.com/spec/v1\n")
        self.assertIn("git lfs pull", self.call(BENCH, "run", *SHORT, code=2))


@needs_runtimes
class Builds(Models):
    def test_rows_are_the_nodes_of_both_phases(self):
        for runtime, version in ((OLD_LLAMA, "6191"), (NEW_LLAMA, "9222")):
            case = self.case(BENCH, "run", *SHORT, "--runtime", runtime, "--iterations", 2)
            self.assertEqual(case["environment"]["libraries"]["llama.cpp"], version)
            self.assertEqual([row(case, f"{phase}.blk.1.ffn_up")["op"] for phase in ("prompt", "generate")], ["MUL_MAT"] * 2)
            self.assertEqual(row(case, "generate.blk.0.ffn_down")["calls"], 4)
            for key in ("tokens_per_second", "prompt_tokens_per_second", "time_to_first_token_ms", "cache_bytes", "setup_ns", "peak_memory_bytes"):
                self.assertGreater(case[key], 0)

    def test_the_depth_of_the_context_is_swept(self):
        shallow, deep = self.cases(BENCH, "run", *NEW, "--sequence", "0,512", "--iterations", 1)
        self.assertIn("sequence=512", deep["id"])
        self.assertGreater(deep["cache_bytes"], 2 * shallow["cache_bytes"])

    def test_the_reference_keeps_the_build_that_was_replaced(self):
        (self.folder / "env").symlink_to(OLD_LLAMA)
        self.call(BENCH, "baseline", "update", *SHORT, "--runtime", "env")
        (self.folder / "env").unlink()
        (self.folder / "env").symlink_to(NEW_LLAMA)
        case = self.case(BENCH, "gate", *SHORT, "--runtime", "env", "--threshold", 400, "--fail-on", "total")
        self.assertEqual((case["method"], case["outputs"]["verdict"]), ("paired", "same"))
        self.assertIn("llama.cpp: 6191 -> 9222", " ".join(case["differences"]))

    def test_flash_attention_is_off_as_in_llama_bench_and_a_cut_off_adapter_is_built_again(self):
        self.assertEqual(self.case(BENCH, "run", *NEW, "--iterations", 1)["config"]["flash_attention"], "off")
        for adapter in Path(self.cache).rglob("*.so"):
            os.truncate(adapter, 5000)
        self.assertEqual(self.case(BENCH, "run", *NEW, "--iterations", 1, "--runtime-option", "type_v=q8_0")["config"]["flash_attention"], "on")

    def test_wider_layers_are_blamed(self):
        write_gguf(self.folder / "wide.gguf", 256, 2, inner=8192)
        case = self.case(BENCH, "ab", *NEW, "--head", "--model wide.gguf", *WIDE, code=1)
        slower = row(case, "generate.blk.1.ffn_up")
        self.assertEqual((slower["verdict"], case["time_per_token"]["verdict"]), ("slower", "slower"))
        self.assertIn("8192x256", " ".join(slower["causes"]))
        self.assertNotEqual(row(case, "generate.blk.1.attn_q")["verdict"], "slower")

    def test_the_types_of_weights_and_of_the_cache_are_causes(self):
        self.call(NEW_LLAMA / "bin/llama-quantize", "m.gguf", "q8.gguf", "Q8_0")
        case = self.case(BENCH, "ab", *NEW, "--head", "--model q8.gguf --runtime-option type_k=q8_0", "--threshold", 900, "--fail-on", "total")
        self.assertRegex(" ".join(case["differences"]), "cache_types.*k q8_0.*weight_type.*q8_0")

    def test_a_split_model_is_kept_whole(self):
        self.call(NEW_LLAMA / "bin/llama-gguf-split", "--split-max-tensors", 12, "m.gguf", "part")
        flags = ["--model", "part-00001-of-00002.gguf", *NEW[2:]]
        self.call(BENCH, "baseline", "update", *flags)
        self.assertEqual(self.case(BENCH, "gate", *flags, *WIDE)["method"], "paired")
        (self.folder / "part-00002-of-00002.gguf").unlink()
        self.assertIn("part-00002-of-00002.gguf", self.call(BENCH, "run", *flags, code=2))

    def make_build_folder(self):
        """As CMake leaves it, with the headers in the source alone."""
        for header in (NEW_LLAMA / "include").glob("*.h"):
            if header.name.startswith(("llama", "gg")):
                self.write(f"source/{'include' if header.name.startswith('llama') else 'ggml/include'}/{header.name}", header.read_text())
        self.write("build/CMakeCache.txt", f"llama.cpp_SOURCE_DIR:STATIC={self.folder}/source\n")
        (self.folder / "build/bin").mkdir()
        shutil.copy(NEW_LLAMA / "lib/libllama.so", self.folder / "build/bin")
        return {"LD_LIBRARY_PATH": str(NEW_LLAMA / "lib")}

    def test_a_build_folder_needs_a_compiler_and_headers_that_fit(self):
        variables, flags = self.make_build_folder(), [*SHORT, "--runtime", "build", "--iterations", 1]
        self.assertIn("no compiler `absent++`", self.call(BENCH, "run", *flags, env={**variables, "CXX": "absent++"}, code=2))
        self.assertGreater(self.case(BENCH, "run", *flags, env=variables)["tokens_per_second"], 0)
        header = self.folder / "source/include/llama.h"
        # As in the builds that have a mode of loading in place of that switch.
        newer = header.read_text().replace("bool use_mmap;", "enum : bool { LLAMA_LOAD_MODE_NONE, LLAMA_LOAD_MODE_MMAP } load_mode;")
        header.write_text(newer)
        os.utime(header, (0, 0))
        self.call(BENCH, "run", *flags, "--runtime-option", "mmap=off", env=variables)
        header.write_text(newer.replace("llama_decode(", "llama_decode_batch("))
        self.assertIn("has changed since", self.call(BENCH, "run", *flags, env=variables, code=2))
        os.utime(header, (0, 0))
        self.assertIn("API has moved", self.call(BENCH, "run", *flags, env=variables, code=2))
