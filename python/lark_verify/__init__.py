"""What a task file imports from LARK.

Nothing here imports PyTorch, so `python -m lark_verify.fetch` starts quickly.
"""

from typing import Any, NoReturn

from lark_verify.problems import TaskError, Unsupported

__all__ = ["cuda_kernel", "floats", "hip_kernel", "indices", "ptx_kernel", "scratch"]


def scratch[T](tensor: T) -> T:
    """Marks an argument whose final contents do not matter. The mark covers its whole storage."""
    allocation = getattr(tensor, "allocation", None)
    if allocation is not None:
        allocation.scratch = True
    elif not hasattr(tensor, "untyped_storage"):
        raise TaskError(f"scratch() takes a tensor, not {type(tensor).__name__}")
    return tensor


def floats(*args: Any, **kwargs: Any) -> NoReturn:
    """Reserved for floats with a range or with infinities."""
    raise Unsupported(
        "floats(...) is not supported yet; a random tensor such as torch.randn(...) "
        "stands for all finite values"
    )


def indices(*args: Any, **kwargs: Any) -> NoReturn:
    """Reserved for integer tensors that are left open."""
    raise Unsupported(
        "indices(...) is not supported yet, and one sample would not prove the claim for all of "
        "them; give an integer tensor to prove it for those values"
    )


def cuda_kernel(*args: Any, **kwargs: Any) -> NoReturn:
    """Reserved for CUDA kernels."""
    raise Unsupported("cuda_kernel(...) is not supported yet: LARK reads Triton kernels only")


def hip_kernel(*args: Any, **kwargs: Any) -> NoReturn:
    """Reserved for HIP kernels."""
    raise Unsupported("hip_kernel(...) is not supported yet: LARK reads Triton kernels only")


def ptx_kernel(*args: Any, **kwargs: Any) -> NoReturn:
    """Reserved for PTX kernels."""
    raise Unsupported("ptx_kernel(...) is not supported yet: LARK reads Triton kernels only")
