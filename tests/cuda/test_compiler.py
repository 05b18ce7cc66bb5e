"""NVIDIA's own compiler takes the .cu files down to machine code. It needs no card."""

import ctypes
import importlib.metadata

import numpy as np
import pytest

SINGLE, DOUBLE = np.dtype(np.float32), np.dtype(np.float64)


@pytest.fixture(scope="module")
def nvrtc():
    try:
        files = importlib.metadata.files("nvidia-cuda-nvrtc")
    except importlib.metadata.PackageNotFoundError:
        pytest.skip("needs nvidia-cuda-nvrtc, which the dev extra brings on Linux")
    for name in "libnvrtc-builtins.so", "libnvrtc.so":
        library = ctypes.CDLL(next(file.locate() for file in files if file.name.startswith(name)))
    return library


def complaints(nvrtc, code, options, card):
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    assert not nvrtc.nvrtcCreateProgram(
        ctypes.byref(program), code.encode(), b"esom", 0, None, None
    )
    words = [word.encode() for word in (*options, f"--gpu-architecture={card}")]
    status = nvrtc.nvrtcCompileProgram(program, len(words), (ctypes.c_char_p * len(words))(*words))
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    nvrtc.nvrtcGetProgramLog(program, log := ctypes.create_string_buffer(size.value))
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return f"status {status}: {log.value.decode()}" if status else None


def search(row, weight, steps, *flags):
    defined = {name: name in flags for name in ("ANGULAR", "CENTRED", "GAPS")}
    return ("costs.cu", "scan.cu"), {"Row": row, "Weight": weight, "STEPS": steps, **defined}


@pytest.mark.parametrize(
    ("card", "program"),
    [
        ("sm_80", search(SINGLE, SINGLE, 9)),
        ("sm_90", search(SINGLE, DOUBLE, 1, "GAPS")),
        ("sm_100", search(DOUBLE, DOUBLE, 40, "ANGULAR")),
        ("sm_120", search(DOUBLE, DOUBLE, 2, "ANGULAR", "CENTRED", "GAPS")),
        ("sm_80", (["learning.cu"], {"Value": SINGLE, "Weight": DOUBLE})),
        ("sm_90", (["learning.cu"], {"Value": DOUBLE, "Weight": SINGLE})),
    ],
)
def test_the_kernels_compile(nvrtc, monkeypatch, card, program):
    from esom.kernels.cuda.card import Program, cp

    monkeypatch.setattr(cp, "RawModule", lambda code, options: (code, options))
    code, options = Program(*program[0], **program[1])._module
    assert complaints(nvrtc, code, options, card) is None


def test_the_compiler_checks_inline_assembly(nvrtc):
    code = '__global__ void wrong() { asm("no.such.instruction;"); }'
    assert "ptxas" in complaints(nvrtc, code, (), "sm_80")
