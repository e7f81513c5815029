"""Costs that a median would miss, and the functions that a slowdown is in."""

import platform
import unittest

from onnx_writer import model, node
from scenario import BENCH, FAULTY, NEWEST, STACK, WIDE, Scenario, blamed, needs_runtimes, row

WASTEFUL = """
#define _GNU_SOURCE
#include <dlfcn.h>
__attribute__((noinline)) static void waste_time(void) { for (volatile int i = 0; i < 500000; ++i) {} }
int dnnl_primitive_execute(void* primitive, void* stream, int count, void* arguments) {
  static int (*real)(void*, void*, int, void*);
  if (!real) real = dlsym(RTLD_NEXT, "dnnl_primitive_execute");
  waste_time();
  return real(primitive, stream, count, arguments);
}
"""
# Runs a command as a container's default policy does.
FORBID = """
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char** words) {
  struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 0, 1),
                                BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  struct sock_fprog program = {4, rules};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) || execv(words[1], words + 1);
}
"""


class Gates(Scenario):
    def failure(self, setting, *before):
        return self.case(*before, FAULTY, "ab", *STACK, *WIDE, "--head-env", setting, code=1)

    def test_a_cost_in_every_tenth_iteration_fails(self):
        self.assertIn("only some iterations", " ".join(self.failure("FAULT=tenth:conv2")["total"]["causes"]))

    def test_a_cost_that_moves_from_layer_to_layer_fails_the_total(self):
        self.assertEqual(self.failure("FAULT=wander:300")["total"]["verdict"], "slower")

    @unittest.skipUnless(platform.machine() == "x86_64", "the fault flushes the cache with an x86 instruction")
    def test_a_shared_core_does_not_hide_an_input_that_has_left_the_cache(self):
        limits = ["--layer", "relu2", "--layer-threshold", 30]
        self.assertIn("relu2", blamed(self.case(FAULTY, "ab", *STACK, *limits, "--head-env", "FAULT=evict:conv2", code=1)))

    def test_where_sampling_is_forbidden_the_verdict_stands(self):
        self.call("cc", self.write("forbid.c", FORBID), "-o", "forbid")
        case = self.failure("FAULT=slow:conv2", "./forbid")
        self.assertEqual(blamed(case), ["conv2"])
        self.assertIn("perf_event_paranoid", " ".join(case["warnings"]))

    def test_strict_is_a_flag_and_a_suite_key(self):
        self.write("suite.json", {"cases": [{"net": "stack", "strict": True}]})
        for flags in ([*STACK, "--strict"], ["--suite", "suite.json"]):
            case = self.case(FAULTY, "ab", *flags, "--head-env", "FAULT=slow:conv2", code=1)
            self.assertEqual((case["total"]["limit"], row(case, "conv2")["limit"]), (0.01, 0.03))
            self.assertIn(" --strict", case["reproduce"])


class Functions(Scenario):
    failure = Gates.failure

    def setUp(self):
        super().setUp()
        if "perf_event_paranoid" in self.call(FAULTY, "run", *STACK, "--by", "function", code=(0, 2)):
            self.skipTest("this system forbids sampling")

    def test_run_names_generated_kernels(self):
        case = self.case(FAULTY, "run", *STACK, "--by", "function")
        self.assertRegex(" ".join(each["name"] for each in row(case, "conv2")["functions"][:3]), "jit|brgemm")
        self.assertNotIn("ONEDNN_JIT_PROFILE", case["environment"]["settings"])

    def test_an_extra_copy_comes_first(self):
        layer = row(self.failure("FAULT=copy:conv2"), "conv2")
        self.assertIn("extra_copy()", layer["functions"][0]["name"])
        self.assertLessEqual(sum(each["head_ms"] for each in layer["functions"]), 1.001 * layer["head_ms"])

    def test_an_allocation_shows_as_page_faults(self):
        self.assertIn("page faults", " ".join(row(self.failure("FAULT=allocate:conv2"), "conv2")["causes"]))

    def test_a_preloaded_library_is_named_and_a_stripped_one_gets_no_guess(self):
        for flags, name in (([], "waste_time"), (["-s"], "")):
            self.call("cc", "-shared", "-fPIC", *flags, self.write("waste.c", WASTEFUL), "-o", "libwaste.so")
            first = self.failure("LD_PRELOAD=./libwaste.so")["total"]["functions"][0]
            self.assertEqual((first["name"], first["library"]), (name, "libwaste.so"))

    @needs_runtimes
    def test_onnx_runtimes_nodes_get_their_samples(self):
        (self.folder / "m.onnx").write_bytes(model([node("MatMul", "x,x", "y", "product")], {"x": [256, 256]}, opset=17))
        case = self.case(BENCH, "run", "--model", "m.onnx", "--backend", "onnxruntime", "--runtime", NEWEST, "--by", "function")
        self.assertEqual(row(case, "product")["functions"][0]["library"], "libonnxruntime.so")
