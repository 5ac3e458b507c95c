"""Whether CUDA can be used. Left to themselves, the libraries fail late or quietly run on the CPU."""

import ctypes
from typing import Literal

from models import ModelError

Device = Literal["cpu", "cuda"]

DRIVER, CUBLAS = "libcuda.so.1", "libcublas.so.12"  # the names by which CTranslate2 opens them
_NO_DEVICE = 100  # CUDA_ERROR_NO_DEVICE


def gpu_name() -> str:
    """Of the first GPU that this process may see, which is the one that both libraries are given."""
    driver = _library(DRIVER, "NVIDIA's driver is not installed", "install it")
    device, name = ctypes.c_int(), ctypes.create_string_buffer(256)
    status = (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(device), 0)
        or driver.cuDeviceGetName(name, len(name), device)
    )
    if status == _NO_DEVICE:
        raise _missing("the driver sees no GPU", "check `nvidia-smi`, and let the service use /dev/nvidia*")
    if status:
        raise _missing(f"the driver gave CUDA error {status}", "check `nvidia-smi`")
    return name.value.decode(errors="replace")


def require_cuda_for_whisper() -> None:
    import ctranslate2

    name = gpu_name()
    if not ctranslate2.get_cuda_device_count():
        raise _missing("CTranslate2 finds no GPU", "install a driver for CUDA 12, on x86-64")
    if "float16" not in ctranslate2.get_supported_compute_types("cuda"):
        raise _missing(f"the {name} has no fast float16", "use a GPU of compute capability 7.0 or more")
    _library(CUBLAS, "cuBLAS 12 is not installed", "install it")


def require_cuda_for_llama() -> None:
    gpu_name()
    try:
        import llama_cpp
    except RuntimeError:
        raise _missing("llama.cpp's libraries do not load", "install the CUDA that built it") from None
    if not llama_cpp.llama_supports_gpu_offload():
        raise _missing("llama.cpp was built without CUDA", "build it as docs/models.md shows")


def _library(name: str, cause: str, cure: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(name)
    except OSError:
        raise _missing(f"{cause} ({name} does not load)", cure) from None


def _missing(cause: str, cure: str) -> ModelError:
    return ModelError(f'models.device is "cuda", but {cause}; {cure}, or set it to "cpu".')
