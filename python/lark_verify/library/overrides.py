"""The few names through which known libraries probe the machine, answered from the profile."""

import logging
from typing import Any

from lark_verify.devices import Device

# Modules that only tune PyTorch's compiler and the loader of shared libraries.
EMPTY_MODULES = {"vllm.env_override"}


class _VllmLogger(logging.Logger):
    """vLLM's own logger reconfigures logging for the whole process."""

    def _once(self, *args: Any, **kwargs: Any) -> None:
        """These messages are for a server's log."""

    debug_once = info_once = warning_once = _once


def replacements(module: str, device: Device) -> dict[str, Any]:
    """The values that names of a module have, whatever its source binds them to."""
    platform = "rocm.RocmPlatform" if device.is_hip else "cuda.NonNvmlCudaPlatform"
    table: dict[str, dict[str, Any]] = {
        "vllm._custom_ops": {
            "get_max_shared_memory_per_block_device_attribute": lambda _: device.shared_per_block
        },
        "vllm.logger": {
            "init_logger": lambda name: _VllmLogger(name, logging.WARNING),
            "_configure_vllm_root_logger": lambda *args, **kwargs: None,
        },
        "vllm.platforms": {
            "resolve_current_platform_cls_qualname": lambda: f"vllm.platforms.{platform}",
            "vllm_version_matches_substr": lambda text: False,
        },
        "vllm.platforms.rocm": {
            "_get_gcn_arch": lambda: str(device.arch),
            "_query_total_memory_from_amdsmi": lambda _: device.memory,
            "with_amdsmi_context": lambda function: function,
            "amdsmi_get_processor_handles": lambda: [0],
            "amdsmi_get_gpu_asic_info": lambda _: {
                "device_id": "0x74a1",
                "market_name": device.name,
            },
        },
        "vllm.triton_utils.importing": {"HAS_TRITON": True},
        "vllm.utils.platform_utils": {"cuda_is_initialized": lambda: True},
    }
    return table.get(module, {})
