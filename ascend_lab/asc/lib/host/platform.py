"""What the host can ask about the chip."""

from typing import Any

from .... import acl, hardware
from ....hardware import Chip
from .enums import CoreMemType, member
from .spelling import CppSpelling


class PlatformAscendC(CppSpelling):
    """A chip's cores and memories. Without a name, it is the chip that is in use."""

    def __init__(self, chip: str | Chip | None = None) -> None:
        self.chip = acl.current_chip() if chip is None else hardware.chip(chip)

    def __repr__(self) -> str:
        return f"PlatformAscendC({self.chip.name!r})"

    def get_core_num(self) -> int:
        """The vector cores, which is what a chip with separate cube and vector cores reports."""
        return self.chip.vector_cores

    def get_core_num_aic(self) -> int:
        return self.chip.cube_cores

    def get_core_num_aiv(self) -> int:
        return self.chip.vector_cores

    def get_core_mem_size(self, mem_type: Any) -> int:
        """The bytes in one `CoreMemType`."""
        sizes = {**self.chip.arch.memory, "L2": self.chip.l2_bytes, "HBM": self.chip.gm_bytes}
        return sizes[member(CoreMemType, mem_type).name.replace("_", "")]

    def get_lib_api_workspace_size(self) -> int:
        """The bytes of GM that a kernel with a Matmul object needs as its system workspace."""
        return self.chip.arch.system_workspace


class PlatformAscendCManager(CppSpelling):
    @staticmethod
    def get_instance(soc_version: str | None = None) -> PlatformAscendC:
        return PlatformAscendC(soc_version)


def get_ascendc_platform() -> PlatformAscendC:
    """The platform of the chip that is in use."""
    return PlatformAscendC()
