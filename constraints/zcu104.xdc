# The overlay uses no pin. Its one clock, clk_pl_0, is constrained by the processing system's IP,
# at the frequency that the block design sets.

# A smaller file loads faster.
set_property BITSTREAM.GENERAL.COMPRESS TRUE [current_design]

# Power the logic down if the die overheats.
set_property BITSTREAM.CONFIG.OVERTEMPSHUTDOWN ENABLE [current_design]
