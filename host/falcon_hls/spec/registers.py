"""The AXI4-Lite registers that every core has. Its arguments follow them: see `cores`."""

CONTROL = 0x00
AP_START = 1 << 0
AP_DONE = 1 << 1  # cleared by any read of CONTROL
AP_IDLE = 1 << 2
AP_READY = 1 << 3
GLOBAL_INTERRUPT_ENABLE = 0x04
INTERRUPT_ENABLE = 0x08
INTERRUPT_STATUS = 0x0C
RETURN = 0x10
