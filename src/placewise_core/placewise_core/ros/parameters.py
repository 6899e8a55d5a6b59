"""Describes a node's parameters."""

from dataclasses import dataclass

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor


@dataclass(frozen=True)
class Setting:
    name: str
    default: bool | int | float | str
    description: str
    limits: tuple[float, float] | None = None

    def descriptor(self) -> ParameterDescriptor:
        descriptor = ParameterDescriptor(description=self.description)
        if self.limits and isinstance(self.default, float):
            low, high = map(float, self.limits)
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        elif self.limits:
            descriptor.integer_range = [
                IntegerRange(from_value=self.limits[0], to_value=self.limits[1], step=1)
            ]
        return descriptor


SHARED_SETTINGS = (
    Setting("activate_on_start", True, "Configure and activate at once; turn off under a lifecycle manager"),
    Setting("device", "auto", "auto, cpu, cuda or cuda:N"),
    Setting("preset", "", "`paper` for the published detector and localizer; a map of the other is refused"),
    Setting("threads", 0, "CPU threads for inference; 0 for all cores", (0, 256)),
)
