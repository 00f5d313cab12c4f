"""Every bound on a core's cycles. A figure far below its bound fails too, so that none goes slack.

The cycles are the open flow's, at 250 MHz and with a message of 50 bytes.
"""

# The least share of its bound that a figure may have.
CLOSE = 0.96
# How far one job or a short batch may lie from the mean of many, to either side.
SPREAD = 0.06

# By core and figure, then by preset, at degree 512 and 1024. A batch's figure is for one item.
BOUNDS = {
    ("keygen", "cycles_mean"): {"default": (383_000, 1_072_000), "small": (940_000, 3_250_000)},
    ("expand_sk", "cycles_mean"): {"default": (7_200, 15_290), "small": (48_400, 97_500)},
    ("sign_tree", "cycles_mean"): {"default": (23_500, 47_500), "small": (64_300, 130_000)},
    ("verify", "cycles_mean"): {"default": (755, 1_465), "small": (2_655, 5_490)},
    ("sign_dyn", "cycles_mean"): {"default": (69_317, 163_008), "small": (101_650, 226_800)},
    ("presign", "cycles_mean"): {"default": (25_850,), "small": (30_600,)},
    ("sign_online", "cycles_mean"): {"default": (7_080,), "small": (8_720,)},
    ("verify_online", "cycles_mean"): {"default": (2_140,), "small": (5_170,)},
    ("verify_lite", "cycles_mean"): {"default": (12_200, 25_350), "small": (12_200, 25_350)},
    ("sign_batch", "cycles_mean"): {"default": (98_500, 133_500), "small": (99_000, 137_200)},
    ("sign_batch", "batch_cycles"): {
        "default": (1_660, 4_105),
        "small": (10_530, 23_000),
        "large": (1_175, 2_965),
    },
    ("verify", "batch_cycles"): {"default": (399, 815), "small": (1_593, 3_320)},
    ("verify", "batch_keys_cycles"): {"default": (547, 1_146), "small": (2_448, 5_140)},
    ("verify", "batch_pair_cycles"): {"default": (200, 408), "small": (801, 1_670)},
}
# The slowest of the tests' refused jobs. docs/cores/ states those of the signers.
REFUSALS = {
    ("keygen", "bad arguments"): {"default": (5_790,), "small": (10_920,)},
    ("sign_tree", "bad leaf"): {"default": (12_700, 25_900), "small": (4_950, 10_200)},
    ("sign_dyn", "bad leaf"): {"default": (19_800, 37_700), "small": (20_200, 38_500)},
}


def check(cycles, core, preset, degree=512, figure="cycles_mean", spread=0):
    """C simulation counts no cycles, and gives None."""
    bound = (BOUNDS | REFUSALS)[core, figure][preset][degree == 1024]
    if cycles is not None:
        said = f"{core}, {figure}: {cycles:,.0f} cycles against a bound of {bound:,}"
        assert cycles <= bound * (1 + spread), said
        assert cycles >= bound * (CLOSE - spread), f"{said}: lower the bound"
